// Runs `tfsession lsp`, and runs it again when the setting that names the program changes.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const PATH_SETTING = "tfsession.path";

let client: LanguageClient | undefined;
// Restarts wait their turn, so that two servers never run at once.
let restarts = Promise.resolve();

export function activate(context: ExtensionContext): void {
  const outputChannel = window.createOutputChannel("tfsession", { log: true });

  async function start(): Promise<void> {
    const setting = workspace.getConfiguration().get<string>(PATH_SETTING)?.trim() || "tfsession";
    const command = setting.replace(/^~(?=[/\\])/, homedir);
    // A relative path, and on Windows a bare name too, would find a program inside an untrusted folder.
    const folder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri : undefined;
    const cwd = folder?.scheme === "file" ? folder.fsPath : context.extensionPath;

    try {
      await promisify(execFile)(command, ["--version"], { cwd, timeout: 10_000 });
    } catch (error) {
      void reportCannotRun(setting, error as NodeJS.ErrnoException);
      return;
    }
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "tfsession" }));
    const starting = new LanguageClient(
      "tfsession",
      { command, args: ["lsp"], options: { cwd } },
      { documentSelector, outputChannel },
    );
    await starting.start();
    client = starting;
  }

  function restart(): void {
    restarts = restarts
      .then(stop)
      .then(start)
      .catch((error: unknown) => {
        outputChannel.error(String(error));
      });
  }

  context.subscriptions.push(
    outputChannel,
    commands.registerCommand("tfsession.restart", restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(PATH_SETTING)) restart();
    }),
  );
  restart();
}

export function deactivate(): Promise<void> {
  return restarts.then(stop);
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  await stopping?.dispose();
}

async function reportCannotRun(program: string, error: NodeJS.ErrnoException): Promise<void> {
  const problem =
    error.code === "ENOENT" ? `Cannot find the program "${program}".` : `Cannot run "${program}": ${error.message}.`;
  const choice = await window.showErrorMessage(
    `${problem} Diagnostics and completion need it: install tfsession, or set "${PATH_SETTING}" to where it is.`,
    "Open Setting",
    "Try Again",
  );
  if (choice === "Open Setting") await commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
  if (choice === "Try Again") await commands.executeCommand("tfsession.restart");
}
