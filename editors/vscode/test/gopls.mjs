// Packages the least extension that runs gopls, to stand in for the Go extension.
import { mkdtempSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const source = `
const { LanguageClient } = require("vscode-languageclient/node");
exports.activate = () => new LanguageClient("gopls", { command: process.env.GOPLS }, { documentSelector: ["go"] }).start();
`;

const manifest = {
  name: "gopls",
  publisher: "test",
  version: "0.0.1",
  engines: { vscode: "^1.101.0" },
  main: "main.js",
  files: ["main.js"],
  activationEvents: ["onLanguage:go"],
};

/** Returns the path of the .vsix. */
export async function packageGopls() {
  const cwd = mkdtempSync(path.join(homedir(), "gopls-"));
  writeFileSync(path.join(cwd, "package.json"), JSON.stringify(manifest));
  await build({
    stdin: { contents: source, resolveDir: import.meta.dirname },
    outfile: path.join(cwd, manifest.main),
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
  const packagePath = `${cwd}.vsix`;
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}
