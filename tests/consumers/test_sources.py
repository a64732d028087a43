"""Each generated source compiles without a warning, and its constants hold the profile's bytes.

Every program prints a line for each constant: its length constant, then its bytes in hex.
"""

import ast
import subprocess
import sys

import pytest

# A profile's name, in snake case and in Pascal case.
NAMES = [
    ("import", "import", "Import"),
    ("8-gpu_test", "p8_gpu_test", "P8GpuTest"),
    ("strings", "strings", "Strings"),
]
CONSTANTS = [(snake, pascal, part) for _, snake, pascal in NAMES for part in ("config", "run")]


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def assert_prints_the_bytes(folder, *command):
    files = [f"{name}.{part}.pb" for name, _, _ in NAMES for part in ("config", "run")]
    messages = [(folder / file).read_bytes() for file in files]
    assert max(messages[2]) > 127
    expected = [f"{len(message)} {message.hex()}" for message in messages]
    assert run(folder, *command).splitlines() == expected


@pytest.mark.parametrize(
    "compiler", [["gcc", "-xc", "-std=c99"], ["g++", "-xc++", "-std=c++11"]], ids=["c", "c++"]
)
def test_c(build, compiler):
    folder = build("--format=c")
    includes = "".join(f'#include "{snake}_profile.h"\n' for _, snake, _ in NAMES)
    names = [f"{snake}_{part}".upper() for snake, _, part in CONSTANTS]
    (folder / "main.c").write_text(f"""#include <stdio.h>
        {includes * 2}
        static void show(const unsigned char *bytes, size_t length) {{
            printf("%zu ", length);
            while (length--) printf("%02x", *bytes++);
            puts("");
        }}
        int main(void) {{ {"".join(f"show({name}, {name}_LEN);" for name in names)} }}
    """)
    strict = [*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run(folder, *strict, "-c", "strings_profile.h", "-o", "unused.o")
    run(folder, *strict, "main.c", "-o", "main")
    assert_prints_the_bytes(folder, "./main")


def test_rust(build):
    folder = build("--format=rust")
    names = [f"{snake}_profile::{part.upper()}" for snake, _, part in CONSTANTS]
    (folder / "main.rs").write_text(f"""
        {"".join(f"mod {snake}_profile;" for _, snake, _ in NAMES)}
        mod unused {{ include!("strings_profile.rs"); }}
        fn show(bytes: &[u8], length: usize) {{
            let digits: String = bytes.iter().map(|byte| format!("{{byte:02x}}")).collect();
            println!("{{length}} {{digits}}");
        }}
        fn main() {{ {"".join(f"show({name}, {name}_LEN);" for name in names)} }}
    """)
    run(folder, "rustc", "--edition=2021", "--deny=warnings", "main.rs")
    assert_prints_the_bytes(folder, "./main")


def test_go(build):
    folder = build("--format=go", "--package=main")
    assert run(folder, "gofmt", "-l", ".") == ""
    names = [pascal + part.title() for _, pascal, part in CONSTANTS]
    calls = "".join(f'fmt.Printf("%d %x\\n", {name}Len, {name})\n' for name in names)
    (folder / "main.go").write_text(f'package main\nimport "fmt"\nfunc main() {{\n{calls}}}\n')
    (folder / "go.mod").write_text("module example\n")
    run(folder, "go", "vet", ".")
    assert_prints_the_bytes(folder, "go", "run", ".")


@pytest.mark.parametrize("package", ["", "example.sessions."])
def test_java(build, package):
    folder = build("--format=java", *[f"--package={package[:-1]}"] * bool(package))
    names = [f"{package}{pascal}Profile.{part.upper()}" for _, pascal, part in CONSTANTS]
    (folder / "Main.java").write_text(f"""class Main {{
        static void show(byte[] bytes, int length) {{
            System.out.println(length + " " + java.util.HexFormat.of().formatHex(bytes));
        }}
        public static void main(String[] arguments) {{
            {"".join(f"show({name}, {name}_LEN);" for name in names)}
        }}
    }}""")
    run(folder, "javac", "-Xlint:all", "-Werror", "-d", "classes", *folder.glob("*.java"))
    assert_prints_the_bytes(folder, "java", "-cp", "classes", "Main")


@pytest.mark.parametrize("package", ["", "Example.Sessions."])
def test_csharp(build, package):
    folder = build("--format=csharp", *[f"--package={package[:-1]}"] * bool(package))
    names = [f"{package}{pascal}Profile.{part.title()}" for _, pascal, part in CONSTANTS]
    (folder / "Main.cs").write_text(f"""class Program {{
        static void Show(byte[] bytes, int length) {{
            var digits = System.BitConverter.ToString(bytes).Replace("-", "").ToLower();
            System.Console.WriteLine(length + " " + digits);
        }}
        static void Main() {{ {"".join(f"Show({name}, {name}Len);" for name in names)} }}
    }}""")
    run(folder, "mcs", "-warn:4", "-warnaserror", "-out:main.exe", *folder.glob("*.cs"))
    assert_prints_the_bytes(folder, "mono", "main.exe")


def test_python(build):
    folder = build("--format=python")
    ast.parse((folder / "strings_profile.py").read_text(), type_comments=True)
    program = "".join(f"import {snake}_profile\n" for _, snake, _ in NAMES)
    for name in (f"{snake}_profile.{part.upper()}" for snake, _, part in CONSTANTS):
        program += f"print({name}_LEN, {name}.hex())\n"
    assert_prints_the_bytes(folder, sys.executable, "-Werror", "-c", program)
