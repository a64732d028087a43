// Asks each grammar, in the engine that editors use, what every character of some files is.
//
// A highlighter gives `[file][line][character]` as a role, which is the grammars' common word for
// a scope, capture or syntax group.

import { join } from "node:path";
import { EDITORS, neovim, read, run, scratch } from "../support.js";
import { textMateScopes } from "./textmate.js";

const NAMES = {
  // Role: TextMate's scope, Neovim's capture, Helix's capture, Vim's group.
  comment: ["comment", "comment", "comment", "Comment"],
  string: ["string", "string$", "string$", "String"],
  escape: ["constant.character.escape", "string.escape", "constant.character.escape", "Escape"],
  number: ["constant.numeric", "number", "constant.numeric", "Number"],
  unit: ["support.type.unit", "type.builtin", "special", "Unit"],
  constant: ["constant.language", "boolean|constant.builtin", "constant.builtin", "Boolean|Unset"],
  enum: ["variable.other.enummember", "constant$", "string.special.symbol", "Enum"],
  "own-key": ["keyword.other.own-key", "keyword$", "keyword$", "OwnKey|TopKey|HeaderKey"],
  key: ["variable.other.key", "property", "variable.other.member", "Key$"],
  profile: ["entity.name.type.profile", "module", "namespace", "ProfileName"],
  guard: ["keyword.control.guard", "keyword.directive", "keyword.directive", "Guard"],
  keyword: [
    "keyword.control.conditional|keyword.operator.expression",
    "keyword.conditional|keyword.operator",
    "keyword.control.conditional|keyword.operator",
    "Keyword",
  ],
  operator: ["keyword.operator", "operator", "operator", "Operator"],
  function: ["support.function", "function.builtin", "function.builtin", "Function"],
  selector: ["entity.name.function.selector", "function.method.call", "function.method", "Selector"],
  attribute: ["variable.parameter.attribute", "variable.parameter", "variable.parameter", "Attribute"],
  fact: ["support.variable.fact", "variable.builtin", "variable.builtin", "Fact"],
  variable: ["variable.other.readwrite", "variable$", "variable$", "Variable"],
};

const highlighter = (column, source, names) => ({
  source: join(EDITORS, source),
  async roles(files) {
    const patterns = Object.entries(NAMES).map(([role, row]) => [role, new RegExp(`^(${row[column]})`)]);
    const role = (name) => patterns.find(([, pattern]) => pattern.test(name))?.[0] ?? `no role (${name})`;
    return (await names(files)).map((lines) => lines.map((line) => line.map(role)));
  },
});

const captures = (query) => (files) => JSON.parse(neovim("tests/highlighters/captures.lua", query, ...files));

function vimGroups(files) {
  const output = join(scratch, "groups.json");
  const setUp = `set encoding=utf-8 runtimepath^=vim | let output = '${output}' | filetype plugin on | syntax on`;
  run("vim", ["-Nu", "NONE", "-i", "NONE", "-n", "-es", "--cmd", setUp, "-S", "tests/highlighters/groups.vim", ...files]);
  return JSON.parse(read(output));
}

export const HIGHLIGHTERS = {
  TextMate: highlighter(0, "vscode/tfsession.tmLanguage.json", textMateScopes),
  "tree-sitter": highlighter(1, "tree-sitter/queries/highlights.scm", captures("tree-sitter/queries/highlights.scm")),
  "tree-sitter for Helix": highlighter(2, "helix/highlights.scm", captures("helix/highlights.scm")),
  Vim: highlighter(3, "vim/syntax/tfsession.vim", vimGroups),
};

/** Space and punctuation have no role worth comparing. */
export const hasRole = (character) => !/[\s.,()[\]{}]/.test(character);
