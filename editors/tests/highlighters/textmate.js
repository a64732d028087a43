import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { EDITORS, read } from "../support.js";

const wasm = readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({ onigLib: oniguruma.loadWASM(wasm).then(() => oniguruma) });
const grammar = await registry.addGrammar(JSON.parse(read(join(EDITORS, "vscode/tfsession.tmLanguage.json"))));

/** As an editor holds them: without a byte-order mark or line endings. */
export const linesOf = (file) =>
  read(file)
    .replace(/^\uFEFF|\r?\n$/g, "")
    .split(/\r?\n/);

/** The innermost scope of each character. */
export function textMateScopes(files) {
  return files.map((file) => {
    let state = textmate.INITIAL;
    return linesOf(file).map((line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      return tokens.flatMap((token) => Array.from(line.slice(token.startIndex, token.endIndex), () => token.scopes.at(-1)));
    });
  });
}
