// A word that the compiler gains or loses must show in the grammars.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { HIGHLIGHTERS } from "./highlighters/index.js";
import { EDITORS, EXAMPLES, read, run, TFSESSION, write } from "./support.js";
import { vocabulary } from "./vocabulary.js";

/** For each list: a file's first line, what stands before and after each word, and its role. */
const USES = {
  topKeys: ["", "", " = 1", "own-key"],
  ownKeys: ["[profile.a]", "", " = 1", "own-key"],
  units: ["[vars]", "a = 1", "", "unit"],
  functions: ["[vars]", "a = ", "(1)", "function"],
  selectors: ["[vars]", "a = gpus.", "", "selector"],
  attributes: ["[vars]", "a = gpus.sort(", ")", "attribute"],
  facts: ["[vars]", "a = ", "", "fact"],
};

/** Those of the words that get the list's role when used as its words are. */
async function recognised(highlighter, list, words) {
  const [header, before, after, role] = USES[list];
  const text = [header, ...words.map((word) => before + word + after), ""].join("\n");
  const [roles] = await highlighter.roles([write(`${list}.tfsession`, text)]);
  return words.filter((word, row) => [0, word.length - 1].every((at) => roles[row + 1][before.length + at] === role));
}

test("the compiler gave every list", () => {
  for (const list of Object.keys(USES)) assert.ok(vocabulary[list].length >= 4, list);
});

for (const [name, highlighter] of Object.entries(HIGHLIGHTERS)) {
  test(`${name} knows the compiler's words`, async () => {
    for (const list of Object.keys(USES)) {
      assert.deepEqual(await recognised(highlighter, list, vocabulary[list]), vocabulary[list]);
    }
  });

  // Keys are the only words that the grammars list; they know the rest by shape.
  test(`${name} takes no other word for one of the language's keys`, async () => {
    const suspects = [...new Set(read(highlighter.source).match(/[a-z_]{2,}/g))];
    for (const list of ["topKeys", "ownKeys"]) {
      assert.deepEqual((await recognised(highlighter, list, suspects)).sort(), vocabulary[list].toSorted());
    }
  });
}

test("Emacs lists the compiler's keys", () => {
  const print = "(princ (mapconcat #'identity (append tfsession--top-keys tfsession--own-keys) \" \"))";
  const listed = run("emacs", ["--batch", "--load", "emacs/tfsession-mode.el", "--eval", print]);
  assert.deepEqual(listed.split(" "), [...vocabulary.topKeys, ...vocabulary.ownKeys]);
});

test("the snippets compile as they are inserted", () => {
  const snippets = Object.values(JSON.parse(read(join(EDITORS, "vscode/snippets.json"))));
  for (const { body } of snippets) {
    const text = [body].flat().join("\n").replace(/\$\{\d:([^}]*)\}|\$0/g, "$1");
    const file = write("snippet.tfsession", `[profile.base]\n${text}\n`);
    run(TFSESSION, ["check", "--deny-warnings", "--machine", join(EXAMPLES, "machines/workstation.toml"), file]);
  }
});
