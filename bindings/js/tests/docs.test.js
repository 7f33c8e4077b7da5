// Runs the manual's `js` examples. A comment after `console.log` is the line that it prints.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("the examples print what they show", () => {
  const pages = ["README.md", "docs/javascript.md"].map((page) => readFileSync(page, "utf8"));
  const examples = pages.flatMap((page) => [...page.matchAll(/^```js\n(.*?)^```/gms)]);
  assert.ok(examples.length > 0);
  for (const [, code] of examples) {
    const shown = [...code.matchAll(/console\.log\(.*; \/\/ (.*)/g)].map(([, line]) => `${line}\n`);
    const options = { cwd: new URL(".", import.meta.url), input: code, encoding: "utf8" };
    assert.equal(execFileSync(process.execPath, ["--input-type=module"], options), shown.join(""), code);
  }
});
