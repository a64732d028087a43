import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EDITORS, EXAMPLES, scratch } from "../support.js";
import { inVSCode } from "./launch.js";

const folder = join(scratch, "project");
mkdirSync(join(folder, ".vscode"), { recursive: true });
cpSync(join(import.meta.dirname, "sessions.tfsession"), join(folder, "sessions.tfsession"));
cpSync(join(EXAMPLES, "machines/workstation.toml"), join(folder, "workstation.toml"));

const setPath = (path) => writeFileSync(join(folder, ".vscode/settings.json"), JSON.stringify({ "tfsession.path": path }));
const wrapperRan = () => existsSync(join(folder, "wrapper.ran"));
writeFileSync(join(folder, "wrapper"), '#!/bin/sh\ntouch "$0.ran"\nexec tfsession "$@"\n', { mode: 0o755 });
setPath("./wrapper");

await inVSCode("vscode/tfsession.vsix", folder, async (page) => {
  const token = (text) => page.locator(".view-line span span").getByText(text, { exact: true }).first();
  const showing = (selector, text) => page.locator(`${selector}:visible`, { hasText: text }).first().waitFor();
  async function hover(word, text) {
    await page.keyboard.press("Escape");
    await token(word).hover({ force: true });
    await showing(".monaco-hover", text);
  }
  async function command(title) {
    await page.keyboard.press("F1");
    await page.keyboard.type(title);
    await showing(".quick-input-list .focused", title);
    await page.keyboard.press("Enter");
  }

  await page.getByRole("treeitem", { name: "sessions.tfsession" }).dblclick();
  await page.locator(".squiggly-error").waitFor();
  await hover("allow_soft_placment", "allow_soft_placement");
  console.log("ok: a diagnostic");

  assert.ok(!wrapperRan());
  console.log("ok: an untrusted workspace cannot choose the program");

  const colour = (text) => token(text).evaluate((span) => span.ownerDocument.defaultView.getComputedStyle(span).color);
  const colours = await Promise.all(["machines", "if", "where", "ON", "GiB", "timeout_in_ms"].map(colour));
  assert.equal(new Set(colours).size, colours.length, colours.join());
  console.log("ok: own keys, guards, selectors, enum names, units and fields each have a colour");

  await showing(".view-line", /GPU\s1.*RTX\sA6000/);
  console.log("ok: a hint with the GPU");

  await page.keyboard.press("Control+End");
  await hover("auto_mixed_precision", "since TensorFlow");
  console.log("ok: a hover");

  const editor = await page.locator(".editor-group-container").boundingBox();
  const card = await page.locator(".monaco-hover:visible").boundingBox();
  const clip = { ...editor, height: card.y + card.height + 14 - editor.y };
  await page.screenshot({ path: join(EDITORS, "../docs/images/vscode.png"), clip, animations: "disabled" });

  await page.keyboard.press("Escape");
  await page.keyboard.type("growth", { delay: 50 });
  await showing(".suggest-widget .focused", "gpu_options.allow_growth");
  await page.keyboard.press("Tab");
  await showing(".view-line", /^gpu_options\.allow_growth$/);
  console.log("ok: a completion");

  await command("Manage Workspace Trust");
  await page.getByRole("button", { name: /^Trust\b/ }).first().click();
  for (const deadline = Date.now() + 30_000; !wrapperRan(); await page.waitForTimeout(100)) assert.ok(Date.now() < deadline);
  console.log("ok: a trusted workspace can");

  setPath("no-such-tfsession");
  await showing(".notification-toast", 'Cannot find the program "no-such-tfsession"');
  console.log("ok: a message when the program is missing");
});
