// The language's words, asked of the compiler itself.

import { spawn, spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { TFSESSION, write } from "./support.js";

const KIND = { function: 3, keyword: 14, fact: 21 };

const server = spawn(TFSESSION, ["lsp"]);
const connection = createMessageConnection(server.stdout, server.stdin);
connection.listen();
await connection.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });

let documents = 0;

/** The completions of one kind at the end of a text. */
async function offered(kind, text) {
  const uri = pathToFileURL(write(`asking-${documents++}.tfsession`, text)).href;
  const textDocument = { uri, languageId: "tfsession", version: 1, text };
  await connection.sendNotification("textDocument/didOpen", { textDocument });
  const lines = text.split("\n");
  const position = { line: lines.length - 1, character: lines.at(-1).length };
  const { items } = await connection.sendRequest("textDocument/completion", { textDocument: { uri }, position });
  return items.filter((item) => item.kind === KIND[kind]).map((item) => item.label);
}

/** The help for an unknown unit lists them all. */
function units() {
  const file = write("unit.tfsession", "vars.a = 1parsec");
  const { stderr } = spawnSync(TFSESSION, ["check", "--message-format", "json", file], { encoding: "utf8" });
  return JSON.parse(stderr.split("\n")[0]).help.match(/(?<=`)\w+(?=`)/g);
}

const VALUE = "[profile.a]\ndevices = ";
const facts = await offered("fact", VALUE);

export const vocabulary = {
  topKeys: await offered("keyword", ""),
  ownKeys: await offered("keyword", "[profile.a]\n"),
  functions: await offered("function", VALUE),
  selectors: await offered("function", `${VALUE}gpus.`),
  attributes: (await offered("fact", `${VALUE}gpus.where(`)).filter((name) => !facts.includes(name)),
  facts,
  units: units(),
};

connection.dispose();
server.stdin.end();
