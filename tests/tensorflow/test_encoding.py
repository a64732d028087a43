"""Random messages, written as profiles, encode as protoc and Python's protobuf encode them."""

import base64
import json
import math
import os
import random
import struct
import subprocess

import pytest
from google.protobuf import descriptor_pb2, json_format, text_format
from google.protobuf.descriptor import FieldDescriptor as Field
from tensorflow.core.protobuf.config_pb2 import ConfigProto, RunOptions

TFSESSION = os.environ["TFSESSION"]
PROFILES = 40
PIECES = ["GPU", "a", "ab", "*/", '"', "'", "\\", "\n", "\0", "\x7f", "é", "😀", "#", "."]
BITS = {
    Field.TYPE_INT32: (-(2**31), 2**31 - 1),
    Field.TYPE_INT64: (-(2**63), 2**63 - 1),
    Field.TYPE_UINT32: (0, 2**32 - 1),
    Field.TYPE_UINT64: (0, 2**64 - 1),
}


def is_map(field):
    return field.message_type and field.message_type.GetOptions().map_entry


class Generator:
    """Makes a message's fields as plain data, which both protobuf and a profile can take."""

    def __init__(self):
        self.random = random.Random(1)
        self.covered = set()

    def message(self, descriptor, depth=0):
        arms = [field for oneof in descriptor.oneofs for field in oneof.fields]
        arm = self.random.choice([arm for arm in arms if arm not in self.covered] or [None, *arms])
        fields = {}
        for field in descriptor.fields:
            is_new = field not in self.covered
            is_set = field == arm if field in arms else is_new or self.random.random() < 0.6
            if is_set and (depth < 7 or is_new or not field.message_type):
                self.covered.add(field)
                fields[field.name] = self.field(field, depth, least=int(is_new))
        return fields

    def field(self, field, depth, least):
        count = range(self.random.randrange(least, 4))
        if is_map(field):
            key, value = field.message_type.fields
            return {self.value(key, depth): self.value(value, depth) for _ in count}
        if field.is_repeated:
            return [self.value(field, depth) for _ in count]
        return self.value(field, depth)

    def value(self, field, depth):
        choice = self.random.choice
        if field.message_type:
            return self.message(field.message_type, depth + 1)
        if field.enum_type:
            return choice(field.enum_type.values).name
        if field.type in BITS:
            least, most = BITS[field.type]
            return choice([0, 1, 128, least, most, self.random.randint(least, most)])
        if field.type in (Field.TYPE_FLOAT, Field.TYPE_DOUBLE):
            layout = struct.Struct("f" if field.type == Field.TYPE_FLOAT else "d")
            (number,) = layout.unpack(self.random.randbytes(layout.size))
            return choice([0.0, -0.0, 0.25, -math.inf, 1.0 if math.isnan(number) else number])
        if field.type == Field.TYPE_BOOL:
            return choice([True, False])
        if field.type == Field.TYPE_BYTES:
            return self.random.randbytes(self.random.randrange(4))
        return "".join(self.random.choices(PIECES, k=self.random.randrange(3)))


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(str(k))} = {toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, (list, bytes)):
        return "[" + ", ".join(map(toml, value)) + "]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return repr(value).lower()


def tfsession(*arguments, given=b""):
    done = subprocess.run([TFSESSION, *arguments], input=given, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """Each random message, and a function that reads the file that `build` wrote for it."""
    folder = tmp_path_factory.mktemp("random")
    rules = [rule["name"] for rule in json.loads(tfsession("rules", "--format", "json"))]
    generator, messages, source = Generator(), {}, ""
    for number in range(PROFILES):
        config = generator.message(ConfigProto.DESCRIPTOR)
        run = generator.message(RunOptions.DESCRIPTOR)
        messages[f"p{number}.config"] = ConfigProto(**config)
        messages[f"p{number}.run"] = RunOptions(**run)
        source += f"[profile.p{number}]\n"
        for key, value in {**config, "run": run, "allow": rules}.items():
            source += f"{key} = {toml(value)}\n"
    assert len(generator.covered) == 243
    (folder / "random.tfsession").write_text(source, encoding="utf-8")
    formats = [f"--format={name}" for name in ("binary", "text", "json", "base64")]
    tfsession("build", folder / "random.tfsession", "-o", folder, *formats)
    return [(message, folder / name) for name, message in messages.items()]


@pytest.fixture(scope="module")
def descriptors(tmp_path_factory):
    """The wheel's own, so that protoc knows nothing of our schema."""
    files = {}

    def add(file):
        for dependency in file.dependencies:
            add(dependency)
        files[file.name] = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)

    add(ConfigProto.DESCRIPTOR.file)
    path = tmp_path_factory.mktemp("descriptors") / "wheel.pb"
    path.write_bytes(descriptor_pb2.FileDescriptorSet(file=files.values()).SerializeToString())
    return path


def written(stem, extension):
    return stem.with_name(f"{stem.name}.{extension}").read_bytes()


def canonical(message):
    return message.SerializeToString(deterministic=True)


def test_our_bytes_are_protocs(cases, descriptors):
    for message, stem in cases:
        command = ["protoc", f"--descriptor_set_in={descriptors}", "--deterministic_output"]
        command += [f"--encode={message.DESCRIPTOR.full_name}", message.DESCRIPTOR.file.name]
        text = text_format.MessageToBytes(message, as_utf8=False)
        theirs = subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout
        assert written(stem, "pb") == theirs
        assert base64.b64decode(written(stem, "b64")) == theirs


def test_pythons_protobuf_reads_our_text_and_json(cases):
    for message, stem in cases:
        for parse, extension in ((text_format.Parse, "pbtxt"), (json_format.Parse, "json")):
            parsed = parse(written(stem, extension).decode(), type(message)())
            assert canonical(parsed) == canonical(message)


def test_import_reads_what_pythons_protobuf_writes(cases):
    for message, stem in cases[:20]:
        command = ["import", *["--run"] * isinstance(message, RunOptions)]
        theirs = [
            message.SerializeToString(),
            str(message).encode(),
            json_format.MessageToJson(message).encode(),
            repr(message.SerializeToString()).encode(),
            str(list(map(hex, message.SerializeToString()))).encode(),
        ]
        ours = tfsession(*command, given=written(stem, "pb"))
        assert [tfsession(*command, given=form) for form in theirs] == [ours] * len(theirs)
