import os
import subprocess

import pytest

# Between them: empty messages, bytes above 127, names that are keywords or no identifiers, and
# strings that would end a comment, or continue one, in each language.
SOURCE = r'''
[profile.import]

[profile.8-gpu_test]
intra_op_parallelism_threads = 200
gpu_options.per_process_gpu_memory_fraction = 0.3
run.timeout_in_ms = 5s

[profile.strings]
allow = ["unknown-pass"]
experimental.session_metadata.name = "*/ /* \" ' ` \n \r \u0000 \u2028 \u202e é \\u000a \\u ??/ \\"

[[profile.strings.graph_options.rewrite_options.custom_optimizers]]
name = '""" */ int main() {} \'
parameter_map = { "\n#error".s = [0, 10, 255], dtype.type = DT_FLOAT }
'''


@pytest.fixture
def build(tmp_path):
    """Builds the profiles above, and returns their folder. It holds each one's bytes too."""

    def build(*options):
        (tmp_path / "a.tfsession").write_text(SOURCE, encoding="utf-8")
        command = [os.environ["TFSESSION"], "build", "--format=binary", *options]
        subprocess.run(command, cwd=tmp_path, check=True)
        return tmp_path / "a.out"

    return build
