// The .vsix file that the argument names installs, starts the server, and shows its diagnostic.

import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { scratch, write } from "../support.js";
import { inVSCode } from "./launch.js";

mkdirSync(join(scratch, "project"));
write("project/sessions.tfsession", "[profile.serve]\nallow_soft_placment = true\n");

await inVSCode(resolve(process.argv[2]), join(scratch, "project"), async (page) => {
  page.setDefaultTimeout(180_000);
  await page.getByRole("treeitem", { name: "sessions.tfsession" }).dblclick();
  await page.locator(".squiggly-error").first().waitFor();
  console.log("ok: a diagnostic");
});
