// Builds ctx-lsp for this platform, bundles the extension and packs both into a .vsix.
// Usage: node scripts/package.mjs [OUTPUT.vsix]
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const extension = path.dirname(import.meta.dirname);
const repository = path.join(extension, "..", "..");
const target = `${process.platform}-${process.arch}`;
const packagePath = path.resolve(process.argv[2] ?? path.join(extension, `ctx-lsp-${target}.vsix`));

const program = path.join(extension, "bin", process.platform === "win32" ? "ctx-lsp.exe" : "ctx-lsp");
execFileSync("go", ["build", "-ldflags=-s -w", "-o", program, "./cmd/ctx-lsp"], { cwd: repository, stdio: "inherit" });
copyFileSync(path.join(repository, "LICENSE"), path.join(extension, "LICENSE"));

await build({
  absWorkingDir: extension,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
await createVSIX({ cwd: extension, packagePath, target, dependencies: false, allowMissingRepository: true });
