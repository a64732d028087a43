import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

export const EDITORS = dirname(import.meta.dirname);
export const EXAMPLES = join(EDITORS, "../examples");
export const TFSESSION = process.env.TFSESSION;
if (!TFSESSION) throw new Error("set TFSESSION to the absolute path of the tfsession binary");

export const scratch = mkdtempSync(join(tmpdir(), "tfsession-editors-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Editors find the server by name, and neither read nor write the user's own configuration. */
export const environment = {
  ...process.env,
  PATH: dirname(TFSESSION) + delimiter + process.env.PATH,
  LC_ALL: "C.UTF-8",
  HOME: scratch,
  ...Object.fromEntries(["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, join(scratch, kind)])),
};

/** Runs a program in editors/, and returns what it prints. */
export function run(program, args, options = {}) {
  const defaults = { cwd: EDITORS, env: environment, encoding: "utf8", stdio: "pipe", timeout: 120_000 };
  return execFileSync(program, args, { ...defaults, maxBuffer: Infinity, ...options });
}

export const neovim = (script, ...args) =>
  run("nvim", ["--headless", "--clean", "-n", "-u", "neovim/tfsession.lua", "-l", script, ...args]);

export const read = (path) => readFileSync(path, "utf8");

export function write(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

export const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".tfsession"))
    .map((name) => join(folder, name));
