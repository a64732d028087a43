// Each editor, with the set-up that the manual gives, against the real server.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { EDITORS, environment, neovim, run, write } from "./support.js";

const file = write(
  "sessions.tfsession",
  `[profile.serve]
allow_soft_placment = true
extends = "other"
gpu_options.allow_growth = true

[profile.serve if gpus.count > 0]
run.trace_level = FULL_TRACE
run.timeout_in_ms = 500ms
environment.A = 'C:\\' # comment

[profile.other]
operation_timeout_in_ms = 2 * 4
`,
);

test("Neovim gets a diagnostic, a completion, a hover and a hint", () => {
  const seen = JSON.parse(neovim("tests/editors/neovim.lua", file));
  assert.deepEqual(seen.diagnostics, [{ code: "unknown-key", line: 2 }]);
  assert.match(seen.hover, /allow_growth[^]*Default: /);
  assert.ok(seen.hints.includes("= 8"), seen.hints);
  assert.equal(seen.completions[0], "gpu_options.allow_growth");
  assert.deepEqual([seen.syntax, seen.commentstring], ["tfsessionOwnKey", "# %s"]);
});

test("Vim gives own keys, guards, selectors, enum names and units a look each", () => {
  const groups = ["OwnKey", "Guard", "Selector", "Enum", "Unit"].map((group) => `tfsession${group}`);
  const looks = `call append(0, map(${JSON.stringify(groups)}, 'synIDattr(synIDtrans(hlID(v:val)), "name")'))`;
  const commands = ["syntax on", `edit ${file}`, looks, "1,5print", "quit!"].flatMap((command) => ["-c", command]);
  const printed = run("vim", ["-Nu", "NONE", "-i", "NONE", "-n", "-es", "--cmd", "set runtimepath^=vim", ...commands]);
  assert.deepEqual(printed.trim().split("\n"), ["Statement", "PreProc", "Identifier", "Constant", "Type"]);
});

test("Helix finds the server, the parser and the queries", () => {
  const install = (from, to) => cpSync(join(EDITORS, from), join(environment.XDG_CONFIG_HOME, "helix", to));
  install("helix/languages.toml", "languages.toml");
  install("helix/highlights.scm", "runtime/queries/tfsession/highlights.scm");
  install("tree-sitter/tfsession.so", "runtime/grammars/tfsession.so");
  const health = stripVTControlCharacters(run("hx", ["--health", "tfsession"]));
  for (const found of [/✓ tfsession: /, /Tree-sitter parser: ✓/, /Highlight queries: ✓/]) assert.match(health, found);
});

test("Emacs colours a file and gets a diagnostic", () => {
  const load = ["emacs/tfsession-mode.el", "tests/editors/emacs.el"].flatMap((script) => ["--load", join(EDITORS, script)]);
  const seen = JSON.parse(run("emacs", ["--batch", "--funcall", "package-initialize", ...load, file]));
  assert.match(seen.diagnostic, /allow_soft_placment/);
  assert.deepEqual(seen.faces, {
    extends: "font-lock-keyword-face",
    "if ": "font-lock-preprocessor-face",
    count: "font-lock-function-name-face",
    FULL_TRACE: "font-lock-constant-face",
    "ms\n": "font-lock-type-face",
    "C:": "font-lock-string-face",
    comment: "font-lock-comment-face",
  });
});
