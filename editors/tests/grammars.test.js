// The grammars against the compiler, the corpus's carets, and each other.

import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { test } from "node:test";
import { hasRole, HIGHLIGHTERS } from "./highlighters/index.js";
import { linesOf } from "./highlighters/textmate.js";
import { EDITORS, EXAMPLES, read, run, sourcesIn, TFSESSION, write } from "./support.js";

const corpus = sourcesIn(join(EDITORS, "corpus"));
const examples = sourcesIn(EXAMPLES);
const savedOnWindows = corpus.map((file) =>
  write(`windows-${basename(file)}`, `\uFEFF${read(file).replaceAll("\n", "\r\n")}`),
);
const unterminated = write("no-last-line-break.tfsession", "[profile.a]\nb = 1GiB");
const files = [...corpus, ...savedOnWindows, unterminated, ...examples];

/** Each character that has a role, with the one that a `# ^^^ role` comment below it asks for. */
function* characters(file) {
  const lines = linesOf(file);
  const carets = (line) => /^(# *\^+) ([a-z-]+)$/.exec(line ?? "");
  for (const [row, line] of lines.entries()) {
    const marks = [];
    while (!carets(line) && carets(lines[row + 1 + marks.length])) marks.push(carets(lines[row + 1 + marks.length]));
    for (const [column, character] of [...line].entries()) {
      const expected = marks.find((mark) => mark[1][column] === "^")?.[2];
      if (hasRole(character)) yield { row, column, expected, place: `${basename(file)}:${row + 1}:${column + 1}` };
    }
  }
}

test("the compiler parses every file", () => {
  assert.notEqual(examples.length, 0);
  for (const file of files) run(TFSESSION, ["fmt", "-"], { input: read(file) });
});

test("tree-sitter parses every file", () => {
  run("tree-sitter", ["parse", "--quiet", "--lib-path", "tree-sitter/tfsession.so", "--lang-name", "tfsession", ...files]);
});

const reference = await HIGHLIGHTERS.TextMate.roles(files);

for (const [name, highlighter] of Object.entries(HIGHLIGHTERS)) {
  test(`${name} gives each character the role that the carets and the other grammars give`, async () => {
    const roles = await highlighter.roles(files);
    const wrong = files.flatMap((file, index) =>
      [...characters(file)].flatMap(({ row, column, place, expected = reference[index][row][column] }) => {
        const role = roles[index][row][column];
        return role === expected && !role.startsWith("no role") ? [] : `${place}: ${role}, not ${expected}`;
      }),
    );
    assert.deepEqual(wrong.slice(0, 20), []);
  });

  test(`${name} recovers by the section after a half-typed line`, async () => {
    const halves = ["a", "a =", "a = 1 +", "a = cpu.", 'a = "b'];
    // Where an open bracket ends is up to tree-sitter's own recovery.
    if (!name.startsWith("tree-sitter")) halves.push("a = max(1,", "a = [1", "a = { b = 1", "[profile.a if");
    const broken = halves.map((half, index) =>
      write(`half-${index}.tfsession`, `[profile.a]\n${half}\nb = 1\n\n[profile.c]\nextends = "a"\n`),
    );
    const roles = await highlighter.roles(broken);
    assert.deepEqual(
      halves.filter((_, index) => roles[index][5][0] !== "own-key"),
      [],
    );
  });
}
