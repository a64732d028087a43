"""How long `watch` and the language server take to answer, measured from outside."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import inputs

TFSESSION = os.environ["TFSESSION"]
ROUNDS = 60


def median_ms(act: Callable[[int], object], pause: float = 0.0) -> float:
    times = []
    for turn in range(ROUNDS):
        time.sleep(pause)
        start = time.perf_counter()
        act(turn)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def watch() -> None:
    print("\n| From a save to the new output | ms |\n|---|--:|")
    for title, text in [("25 values", inputs.small()), ("1,000 profiles", inputs.literals(1000))]:
        print(f"| {title} | {save_to_output(text):.1f} |")


def save_to_output(text: str) -> float:
    source, output = Path("a.tfsession"), Path("a.out/edited.config.pb")

    def save(turn: int) -> None:
        source.write_text(f"{text}[profile.edited]\nintra_op_parallelism_threads = {turn + 2}\n")
        while not output.exists() or output.read_bytes() != bytes([0x10, turn + 2]):
            time.sleep(0.0005)

    source.touch()
    command = [TFSESSION, "watch", "--machine", "machine.toml"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        save(-1)
        result = median_ms(save, pause=0.1)
        process.terminate()
    return result


class Editor:
    def __init__(self, server: "subprocess.Popen[bytes]", text: str) -> None:
        assert server.stdin and server.stdout
        self.input, self.output, self.text = server.stdin, server.stdout, text
        self.document = {"uri": Path("a.tfsession").resolve().as_uri()}
        self.last_line = {"line": text.count("\n"), "character": 0}
        self.send("initialize", {"capabilities": {}}, id=0)
        opened = self.document | {"languageId": "tfsession", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": opened})

    def send(self, method: str, params: object, **more: int) -> Any:
        """Returns the reply, or the diagnostics that an edit causes."""
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | more).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()
        length = int(self.output.readline().split()[1])
        return json.loads(self.output.read(length + 2))

    def edit(self, turn: int) -> None:
        change = {"text": f"{self.text}growth = {turn}"}
        params = {"textDocument": self.document | {"version": turn + 1}, "contentChanges": [change]}
        assert self.send("textDocument/didChange", params)["params"]["diagnostics"]

    def ask(self, method: str, **params: object) -> Callable[[int], object]:
        def act(turn: int) -> None:
            reply = self.send(
                f"textDocument/{method}", {"textDocument": self.document} | params, id=turn
            )
            assert reply["result"] is not None

        return act


def lsp() -> None:
    print("\n| ms | Edit to diagnostics | Completion | Hover | Inlay hints |")
    print("|---|--:|--:|--:|--:|")
    for title, count in [("200 lines", 13), ("1,000 profiles", 1000)]:
        text = inputs.literals(count).replace("abstract", "machines = 'machine.toml'\nabstract")
        text += "inter_op_parallelism_threads = max(1, cpu.count // 8)\n"
        pipe = subprocess.PIPE
        with subprocess.Popen([TFSESSION, "lsp"], stdin=pipe, stdout=pipe) as server:
            editor = Editor(server, text)
            end = editor.last_line
            acts = [
                editor.edit,
                editor.ask("completion", position=end),
                editor.ask("hover", position={"line": end["line"] - 1, "character": 2}),
                editor.ask("inlayHint", range={"start": {"line": 0, "character": 0}, "end": end}),
            ]
            print(f"| {title} | {' | '.join(f'{median_ms(act):.1f}' for act in acts)} |")
