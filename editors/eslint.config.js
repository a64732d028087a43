import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["vscode/dist"]),
  js.configs.recommended,
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  {
    files: ["vscode/src/**/*.ts", "tree-sitter/grammar.js"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    // The type checker knows the globals.
    rules: { "no-undef": "off" },
  },
);
