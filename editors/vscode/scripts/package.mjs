// Builds ctx-lsp for this platform, bundles the extension and packs both into a .vsix.
// Usage: node scripts/package.mjs [OUTPUT.vsix]
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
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

const { metafile } = await build({
  absWorkingDir: extension,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  external: ["vscode"],
});

// The program's notices, then those of the packages in the bundle.
const notices = [readFileSync(path.join(repository, "THIRD_PARTY_NOTICES.txt"), "utf8")];
const rule = "=".repeat(80);
const bundled = Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
for (const folder of new Set(bundled.sort())) {
  const licence = readdirSync(path.join(extension, folder)).find((name) => /^licen[cs]e/i.test(name));
  if (!licence) throw new Error(`${folder} has no licence file`);
  notices.push(`${rule}\n${folder}/${licence}\n${rule}\n`, readFileSync(path.join(extension, folder, licence), "utf8"));
}
writeFileSync(path.join(extension, "THIRD_PARTY_NOTICES.txt"), notices.join("\n"));

await createVSIX({ cwd: extension, packagePath, target, dependencies: false, allowMissingRepository: true });
