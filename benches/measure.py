"""One group of benchmarks, as a Markdown table. `benches/run` sets it up."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import inputs
import latency

TFSESSION = shlex.quote(os.environ["TFSESSION"])
PEERS = Path(os.environ["PEERS"]) / "bin"
PROTO = Path(__file__).resolve().parent.parent / "proto"
PROTOCS = {"Debian's protoc": "/usr/bin/protoc", "conda-forge's protoc": str(PEERS / "protoc")}
ON_MACHINE = "--machine machine.toml"


@dataclass
class Timing:
    milliseconds: float
    mebibytes: float


def shell(command: str) -> bytes:
    return subprocess.run(command, shell=True, check=True, capture_output=True).stdout


def timed(command: str, stdin: str = os.devnull, prepare: str = "", status: int = 0) -> Timing:
    """The median of whole-process runs, and the peak memory of one."""
    shell(prepare)
    shell(f"/usr/bin/time -qf %M -o memory {command} <{stdin}; [ $? = {status} ]")
    options = ["--shell=none", "--warmup=1", "--min-runs=3", "--max-runs=500", "--ignore-failure"]
    options += ["--input", stdin, "--export-json", "times.json"]
    options += ["--prepare", prepare] if prepare else []
    subprocess.run([PEERS / "hyperfine", *options, command], check=True, capture_output=True)
    median = json.loads(Path("times.json").read_text())["results"][0]["median"]
    return Timing(median * 1000, int(Path("memory").read_text()) / 1024)


def table(title: str, rows: dict[str, Timing]) -> None:
    """The first row is what the others are compared with."""
    first = next(iter(rows.values())).milliseconds
    print(f"\n| {title} | ms | Ratio | MiB |\n|---|--:|--:|--:|")
    for name, row in rows.items():
        ratio = row.milliseconds / first
        print(f"| {name} | {row.milliseconds:.2f} | {ratio:.2f} | {row.mebibytes:.1f} |")


def protoc(binary: str, message: str) -> str:
    many = "message Many { repeated tensorflow.ConfigProto config = 1; }"
    Path("many.proto").write_text(f'syntax = "proto3"; import "config.proto"; {many}')
    shell(f"/usr/bin/protoc -I. -I{PROTO} -I/usr/include --include_imports -o set many.proto")
    return f"{binary} --descriptor_set_in=set --deterministic_output --encode={message}"


def empty_process() -> Timing:
    shell("echo 'fn main() {}' | rustc -O -C strip=symbols -o empty -")
    return timed("./empty")


def show() -> None:
    source, settings = inputs.small()
    Path("a.tfsession").write_text(source)
    Path("flat.txt").write_text(inputs.text_format(inputs.nested(settings)))
    ours = f"{TFSESSION} show a.tfsession --format binary --deny-warnings"
    rows = {"`tfsession show`": timed(ours), "An empty Rust program": empty_process()}
    for name, binary in PROTOCS.items():
        theirs = protoc(binary, "tensorflow.ConfigProto")
        assert shell(f"{theirs} <flat.txt") == shell(ours), "the two do different work"
        rows[name] = timed(theirs, "flat.txt")
    table("25 values", rows)


def check() -> None:
    count = 10_000
    Path("a.tfsession").write_text(inputs.large(count))
    Path("flat.txt").write_text(inputs.large_flattened(count))
    Path("a.cue").write_text(inputs.large_cue(count))
    rows = {"`tfsession check`": timed(f"{TFSESSION} check {ON_MACHINE} --deny-warnings")}
    rows |= {name: timed(protoc(binary, "Many"), "flat.txt") for name, binary in PROTOCS.items()}
    rows["CUE"] = timed(f"{PEERS / 'cue'} export a.cue")
    table("10,000 profiles", rows)


def commands() -> None:
    formats = "text json hex base64 ints c rust go csharp python serving-platform"
    sizes = {
        "25 values": inputs.small()[0],
        "50,000 list items": inputs.growing("list items", 50_000)["a.tfsession"],
    }
    for title, source in sizes.items():
        Path("a.tfsession").write_text(source)
        runs = [f"show --format {form}" for form in formats.split()]
        runs += ["check", "build", "build --check", "explain", "diff --against p.pb"]
        runs += [f"import p.{extension}" for extension in ("pb", "pbtxt", "json")]
        # A Java method and an environment variable cannot hold the large message.
        small_only = ["show --format java", "show --format env", "exec -- true"]
        runs += [*small_only, "defaults", "rules", "devices"] * (title == "25 values")
        for form, extension in [("binary", "pb"), ("text", "pbtxt"), ("json", "json")]:
            shell(f"{TFSESSION} show --format {form} -o p.{extension}")
        encode = protoc(PROTOCS["Debian's protoc"], "tensorflow.ConfigProto")
        decode = encode.replace("--deterministic_output --encode", "--decode")
        rows = {"Debian's `protoc --encode`": timed(encode, "p.pbtxt")}
        rows["Debian's `protoc --decode`"] = timed(decode, "p.pb")
        table(title, rows | {f"`{run}`": timed(f"{TFSESSION} {run}") for run in runs})
    Path("a.tfsession").write_text(inputs.large(10_000))
    build = f"{TFSESSION} build {ON_MACHINE} -o out"
    rows = {"`build`, all new": timed(build, prepare="rm -rf out")}
    rows["`cp -r` of those 20,000 files"] = timed("cp -r out copy", prepare="rm -rf copy")
    rows["`build`, none changed"] = timed(build)
    rows["`show` of one"] = timed(f"{TFSESSION} show -p p9999 {ON_MACHINE}")
    rows["`explain` of one"] = timed(f"{TFSESSION} explain -p p9999 {ON_MACHINE}")
    table("10,000 profiles", rows)


def fmt() -> None:
    for title, source in [("25 values", inputs.small()[0]), ("10,000", inputs.large(10_000))]:
        Path("untidy.toml").write_text(source.replace(" = ", "="))
        rows = {"`tfsession fmt`": timed(f"{TFSESSION} fmt -", "untidy.toml")}
        rows["`tombi format`"] = timed(f"{PEERS / 'tombi'} format --offline -", "untidy.toml")
        table(title.replace("10,000", "10,000 profiles"), rows)


def scaling() -> None:
    sizes = {"profiles": 3000, "files": 99, "errors": 90, "variables": 5000, "list items": 6000}
    print("\n| Ten times the | From | Time | Memory |\n|---|--:|--:|--:|")
    for shape, count in sizes.items():
        timings = []
        for files in (inputs.growing(shape, count), inputs.growing(shape, count * 10)):
            for name, text in files.items():
                Path(name).write_text(text)
            command = f"{TFSESSION} check a.tfsession {ON_MACHINE}"
            timings.append(timed(command, status=int(shape == "errors")))
        less, more = timings
        time, memory = more.milliseconds / less.milliseconds, more.mebibytes / less.mebibytes
        print(f"| {shape} | {count:,} in {less.milliseconds:.1f} ms | {time:.1f} | {memory:.1f} |")


def claims() -> None:
    """On eight fake GPUs. The claims are kept in their usual place."""
    driver = PROTO.parent / "tests/cli/hardware/fake_driver.rs"
    shell(f"rustc -O --edition=2024 --crate-type=cdylib -o libnvidia-ml.so.1 {driver}")
    os.environ.update(LD_LIBRARY_PATH=".", FAKE_CARDS="\n".join(["T4;15360;7;5;40;"] * 8))
    profile = "devices = gpus.sort(-free).take(1)\ngpu_options.allow_growth = true"
    Path("a.tfsession").write_text(f"[profile.a]\n{profile}\n")
    command = f"{TFSESSION} exec --deny-warnings -- /bin/true"
    os.environ["TFSESSION_CLAIMS"] = "off"
    rows = {"With claims off": timed(command)}
    del os.environ["TFSESSION_CLAIMS"]
    rows["With a claim"] = timed(command)
    with ExitStack() as jobs:
        for _ in range(64):
            pipe, holder = subprocess.PIPE, f"exec {TFSESSION} exec -- sh -c 'echo; exec cat'"
            job = jobs.enter_context(subprocess.Popen(holder, shell=True, stdin=pipe, stdout=pipe))
            assert job.stdout and job.stdout.readline()
        rows["With a claim, beside 64 others"] = timed(command)
    table("`exec`", rows)


def main() -> None:
    groups = [show, check, commands, fmt, scaling, claims, latency.watch, latency.lsp]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("machine.toml").write_text(inputs.MACHINE)
        {group.__name__: group for group in groups}[sys.argv[1]]()


if __name__ == "__main__":
    main()
