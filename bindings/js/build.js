// Builds dist/unthink.js, one module that holds the WebAssembly, and its types.

import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
const TARGET_FOLDER = "../../target/js";

/**
 * @param {string} program
 * @param {string[]} args
 */
function run(program, args) {
  execFileSync(program, args, { stdio: "inherit" });
}

/** @returns {string | undefined} */
function missingTool() {
  const rustc = spawnSync("rustc", ["--print", "target-libdir", "--target", TARGET], { encoding: "utf8" });
  if (rustc.error) return "Rust is not installed. Get it from https://rustup.rs, then open a new terminal.";
  if (existsSync(rustc.stdout.trim())) return undefined;
  return `Rust cannot build WebAssembly yet. Run: rustup target add ${TARGET}`;
}

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const advice = missingTool();
if (advice) {
  console.error(advice);
  process.exit(1);
}

for (const folder of ["generated", "dist"]) rmSync(folder, { recursive: true, force: true });
const cargo = ["--locked", "--target-dir", TARGET_FOLDER];
const wasm = `${TARGET_FOLDER}/${TARGET}/release/unthink_js.wasm`;
run("cargo", ["build", ...cargo, "--release", "--target", TARGET]);
run("cargo", ["run", ...cargo, "--package", "unthink-bindgen", "--example", "bindgen", wasm, "generated"]);

await build({
  entryPoints: ["src/index.ts"],
  outfile: "dist/unthink.js",
  bundle: true,
  format: "esm",
  platform: "neutral",
  target: "es2022",
  // Bundlers disagree on how to find a separate file, and fetching one would make every import wait.
  alias: { "unthink-wasm": "./generated/glue_bg.wasm" },
  loader: { ".wasm": "binary" },
});
run(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.declarations.json"]);
copyFileSync("../../LICENSE", "LICENSE");
copyFileSync("../../docs/javascript.md", "README.md");
