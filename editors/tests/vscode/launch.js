// VS Code with the packaged extension: code-server on the loopback address, in headless Chromium.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { EDITORS, environment, run, scratch, write } from "../support.js";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "json.schemaDownload.enable": false,
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  // For the picture.
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "breadcrumbs.enabled": false,
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.hover.above": false,
  "editor.inlayHints.maximumLength": 0,
  "editor.inlayHints.padding": true,
  "editor.matchBrackets": "never",
  "editor.scrollbar.vertical": "hidden",
  "editor.hideCursorInOverviewRuler": true,
  "editor.minimap.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.padding.top": 8,
  "editor.renderLineHighlight": "none",
};

/** Installs a .vsix file, opens a folder, which starts out untrusted, and gives the page to `drive`. */
export async function inVSCode(extension, folder, drive) {
  mkdirSync(join(scratch, "data/User"), { recursive: true });
  write("data/User/settings.json", JSON.stringify(SETTINGS));
  // VS Code takes its extensions' PATH from a login shell.
  write(".profile", 'PATH="$(dirname "$TFSESSION"):$PATH"\n');
  const env = { ...environment, SHELL: "/bin/sh", EXTENSIONS_GALLERY: "{}" };
  const state = ["--user-data-dir", join(scratch, "data"), "--extensions-dir", join(scratch, "extensions")];
  run("code-server", [...state, "--install-extension", extension], { env });

  // With a password, since anyone on this machine can reach the port.
  const PASSWORD = crypto.randomUUID();
  const options = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const server = spawn("code-server", [...state, ...options], { env: { ...env, PASSWORD }, detached: true });
  const exited = once(server, "exit");
  let browser;
  try {
    const address = await new Promise((resolve, reject) => {
      server.stdout.on("data", (log) => /listening on (http:\S+)/.exec(log)?.slice(1).forEach(resolve));
      exited.then(() => reject(new Error("code-server did not start")));
    });
    browser = await chromium.launch({
      executablePath: "/usr/bin/chromium",
      args: ["--disable-gpu", "--disable-quic"],
      // Chromium cannot use its sandbox as root.
      chromiumSandbox: process.getuid() !== 0,
    });
    // A hover may take a quarter of the height.
    const page = await browser.newPage({ viewport: { width: 1260, height: 1400 }, deviceScaleFactor: 1.5 });
    await page.context().route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await page.request.post(`${address}login`, { form: { password: PASSWORD } });
    await page.goto(`${address}?folder=${encodeURIComponent(folder)}`);
    await drive(page).catch(async (error) => {
      await page.screenshot({ path: join(EDITORS, "../target/editors/vscode-failure.png") });
      throw error;
    });
  } finally {
    await browser?.close();
    process.kill(-server.pid);
    await exited;
  }
}
