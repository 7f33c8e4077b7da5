// Builds dist/unthink, the folder that goes among SillyTavern's extensions.

import { copyFileSync, rmSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

const FOLDER = "dist/unthink";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
rmSync(FOLDER, { recursive: true, force: true });
await build({ entryPoints: ["src/index.ts"], outdir: FOLDER, bundle: true, format: "esm", target: "es2022" });
for (const file of ["manifest.json", "style.css", "../../bindings/js/dist/unthink.js", "../../LICENSE"]) {
  copyFileSync(file, `${FOLDER}/${basename(file)}`);
}
console.log(`\nDone. Copy this folder into SillyTavern's data/default-user/extensions:\n${resolve(FOLDER)}`);
