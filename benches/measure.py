"""One group of benchmarks, as Markdown tables. `benches/run` sets it up."""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import inputs
import latency
from timing import PEERS, Command, in_turn, shell, table

TFSESSION = shlex.quote(os.environ["TFSESSION"])
ROOT = Path(__file__).resolve().parent.parent
PROTOCS = {"Debian's protoc": "/usr/bin/protoc", "conda-forge's protoc": str(PEERS / "protoc")}
ON_MACHINE = "--machine machine.toml"
CONFIG = "tensorflow.ConfigProto"


def ours(*lines: str) -> dict[str, Command]:
    return {f"`{line}`": Command(f"{TFSESSION} {line}") for line in lines}


def protocs(verb: str, message: str, stdin: str) -> dict[str, Command]:
    """They get a descriptor set, which spares them reading the schema's text."""
    many = f"message Many {{ repeated {CONFIG} config = 1; }}"
    Path("many.proto").write_text(f'syntax = "proto3"; import "config.proto"; {many}')
    shell(f"/usr/bin/protoc -I. -I{ROOT}/proto -I/usr/include --include_imports -o set many.proto")
    options = f"--descriptor_set_in=set --{verb}={message}"
    options += " --deterministic_output" * (verb == "encode")
    return {f"{name} `--{verb}`": Command(f"{it} {options}", stdin) for name, it in PROTOCS.items()}


def flattened(text: str) -> str:
    """Text format on one line, which is the least for `protoc` to read."""
    return " ".join(text.split())


def show() -> None:
    shell("echo 'fn main() {}' | rustc -O -C strip=symbols -o empty -")
    line = f"show a.tfsession {ON_MACHINE} --deny-warnings --format"
    for workload, machine in inputs.WORKLOADS.items():
        Path("machine.toml").write_text(machine)
        Path("a.tfsession").write_text(workload(1))
        Path("flat.txt").write_text(flattened(shell(f"{TFSESSION} {line} text").decode()))
        rows = ours(f"{line} binary") | protocs("encode", CONFIG, "flat.txt")
        outputs = {shell(f"{command.line} <{command.stdin}") for command in rows.values()}
        assert len(outputs) == 1, "they do different work"
        table(f"One profile of {workload.__name__}", rows | {"Empty program": Command("./empty")})


def check() -> None:
    count = 10_000
    Path("a.cue").write_text(inputs.literals_in_cue(count))
    for workload, machine in inputs.WORKLOADS.items():
        Path("machine.toml").write_text(machine)
        Path("a.tfsession").write_text(workload(count))
        shell(f"{TFSESSION} build {ON_MACHINE} --format text -o out")
        texts = [path.read_text() for path in Path("out").glob("*.config.pbtxt")]
        assert len(texts) == count
        Path("flat.txt").write_text("".join(f"config {{ {flattened(it)} }}\n" for it in texts))
        rows = ours(f"check {ON_MACHINE} --deny-warnings") | protocs("encode", "Many", "flat.txt")
        rows["`check` on one core"] = Command(f"taskset -c 0 {TFSESSION} check {ON_MACHINE}")
        if workload is inputs.literals:
            rows["CUE"] = Command(f"{PEERS / 'cue'} export a.cue")
        table(f"10,000 profiles of {workload.__name__}", rows)


def commands() -> None:
    formats = "binary text json hex base64 ints c rust go csharp python serving-platform"
    lines = [f"show --format {form}" for form in formats.split()]
    lines += ["check", "build", "build --check", "explain", "diff --against p.pb"]
    lines += [f"import p.{extension}" for extension in ("pb", "pbtxt", "json")]
    # A Java method and an environment variable cannot hold the long list.
    small_only = [f"show --format {form}" for form in ("java", "env", "dotenv")]
    small_only += ["exec -- true", "defaults", "rules", "devices", "man"]
    small_only += [f"import {ROOT}/.fuzz/samples/{it}" for it in ("image.dockerfile", "pod.yaml")]
    long_list = inputs.growing("list items", 50_000)["a.tfsession"]
    for title, source, more in [
        ("25 values", inputs.small(), small_only),
        ("50,000 list items", long_list, []),
    ]:
        Path("a.tfsession").write_text(source)
        for form, extension in [("binary", "pb"), ("text", "pbtxt"), ("json", "json")]:
            shell(f"{TFSESSION} show --format {form} -o p.{extension}")
        peers = protocs("encode", CONFIG, "p.pbtxt") | protocs("decode", CONFIG, "p.pb")
        table(title, peers | ours(*lines, *more))


def build() -> None:
    Path("a.tfsession").write_text(inputs.literals(10_000))
    line = f"{TFSESSION} build {ON_MACHINE} -o out"
    rows = {
        "`build`, all new": Command(line, prepare="sh -c 'rm -rf out; sync'"),
        "`cp -r` of those files": Command("cp -r out copy", prepare="sh -c 'rm -rf copy; sync'"),
        "`build`, none changed": Command(line),
    }
    rows |= ours(f"show -p p9999 {ON_MACHINE}", f"explain -p p9999 {ON_MACHINE}")
    table("10,000 profiles, in 20,000 files", rows)


def fmt() -> None:
    sources = {"25 values": inputs.small(), "10,000 profiles": inputs.literals(10_000)}
    for title, source in sources.items():
        Path("untidy.toml").write_text(source.replace(" = ", "="))
        rows = {"`fmt`": Command(f"{TFSESSION} fmt -", "untidy.toml")}
        rows["`tombi format`"] = Command(f"{PEERS / 'tombi'} format --offline -", "untidy.toml")
        table(title, rows)


def scaling() -> None:
    def checking(shape: str, count: int) -> Command:
        folder = Path(f"{shape} {count}".replace(" ", "-"))
        folder.mkdir()
        for name, text in inputs.growing(shape, count).items():
            (folder / name).write_text(text)
        line = f"{TFSESSION} check {folder}/a.tfsession {ON_MACHINE}"
        return Command(line, status=int(shape == "errors"))

    sizes = {"profiles": 3000, "files": 99, "errors": 90, "variables": 5000, "list items": 6000}
    print("\n| Ten times the | From | Time | Memory |\n|---|--:|--:|--:|")
    for shape, count in sizes.items():
        less, more = in_turn([checking(shape, count), checking(shape, count * 10)])
        time, memory = more.milliseconds / less.milliseconds, more.mebibytes / less.mebibytes
        print(f"| {shape} | {count:,} in {less.milliseconds:.1f} ms | {time:.1f} | {memory:.1f} |")


def claims() -> None:
    """On eight fake GPUs. The claims are kept in their usual place."""
    driver = ROOT / "tests/cli/hardware/fake_driver.rs"
    shell(f"rustc -O --edition=2024 --crate-type=cdylib -o libnvidia-ml.so.1 {driver}")
    os.environ.update(LD_LIBRARY_PATH=".", FAKE_CARDS="\n".join(["T4;15360;7;5;40;"] * 8))
    profile = "devices = gpus.sort(-free).take(1)\ngpu_options.allow_growth = true"
    Path("a.tfsession").write_text(f"[profile.a]\n{profile}\n")
    line = f"{TFSESSION} exec --deny-warnings -- /bin/true"
    rows = {
        "With claims off": Command(f"env TFSESSION_CLAIMS=off {line}"),
        "With a claim": Command(f"env {line}"),
    }
    table("`exec`, alone", rows)
    with ExitStack() as jobs:
        for _ in range(64):
            pipe, holder = subprocess.PIPE, f"exec {TFSESSION} exec -- sh -c 'echo; exec cat'"
            job = jobs.enter_context(subprocess.Popen(holder, shell=True, stdin=pipe, stdout=pipe))
            assert job.stdout and job.stdout.readline()
        table("`exec`, beside 64 other claims", rows)


def main() -> None:
    groups = [show, check, commands, build, fmt, scaling, claims, latency.watch, latency.lsp]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("machine.toml").write_text(inputs.MACHINE)
        {group.__name__: group for group in groups}[sys.argv[1]]()


if __name__ == "__main__":
    main()
