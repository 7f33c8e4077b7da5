import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import { build } from "vite";

const EVENT = 'data: {"choices":[{"delta":{"content":"<think>Add.</think>4"}}]}\n\n';

/** Runs `script` as a page's module, and gives what it writes in the page. */
async function runInPage(context, script) {
  const files = {
    "/": ["text/html", '<script type="module" src="/page.js"></script><body></body>'],
    "/page.js": ["text/javascript", script],
    "/unthink.js": ["text/javascript", readFileSync(new URL(import.meta.resolve("unthink")))],
    "/reply.txt": ["text/plain", readFileSync("fixtures/unclosed.txt")],
    "/events": ["text/event-stream", EVENT],
  };
  const server = createServer((request, response) => {
    const [type, body] = files[request.url] ?? ["text/plain", ""];
    response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(180_000);
    page.on("pageerror", (error) => context.diagnostic(String(error)));
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return JSON.parse(await page.locator("output").textContent());
  } finally {
    await browser.close();
  }
}

const PAGE = new URL("page.js", import.meta.url);
const WANT = {
  content: "Here are three names for a grey cat: **Fog**, **Pebble** and **Ash**.\n",
  boundary: "learned",
  events: EVENT.replace("<think>Add.</think>", ""),
};

test("a plain page splits a text and cleans a fetch body", async (context) => {
  const script = readFileSync(PAGE, "utf8").replace('"unthink"', '"/unthink.js"');
  assert.deepEqual(await runInPage(context, script), WANT);
});

test("so does a page that a bundler built with no settings for it", async (context) => {
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    root: fileURLToPath(new URL(".", PAGE)),
    build: { write: false, rolldownOptions: { input: fileURLToPath(PAGE) } },
  });
  assert.deepEqual(await runInPage(context, output[0].code), WANT);
});
