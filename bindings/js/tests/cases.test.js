// Runs the project's case files through the package. docs/development.md gives their format.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { clean, split, splitRecord, Stream } from "unthink";

import { cleanBody, joined } from "./support.js";

const LISTS = { "--open": "open", "--close": "close", "--field": "field" };
const NAMES = {
  "--unclosed": "unclosed",
  "--to": "to",
  "--reasoning-key": "reasoningKey",
  "--protocol": "protocol",
};
const NUMBERS = {
  "--min-confidence": "minConfidence",
  "--min-probability": "minProbability",
  "--max-pending": "maxPending",
  "--max-lead": "maxLead",
};
const SWITCHES = { "--eager": "eager", "--keep-last": "keepLast", "--stream": "stream" };

/** Gives nothing if a flag is about files or printing. */
function toOptions(args) {
  const options = {};
  for (const rest = [...args]; rest.length > 0;) {
    const [flag, value] = rest.shift().split("=");
    if (flag in LISTS) (options[LISTS[flag]] ??= []).push(rest.shift());
    else if (flag in NAMES) options[NAMES[flag]] = rest.shift();
    else if (flag in NUMBERS) options[NUMBERS[flag]] = Number(rest.shift());
    else if (flag in SWITCHES) options[SWITCHES[flag]] = true;
    else if (flag === "--disable") (options.disable ??= []).push(...rest.shift().split(","));
    else if (flag === "--prefilled") options.prefilled = value ?? true;
    else if (flag === "--clean") options.mode = value ?? "move";
    else if (flag !== "-q") return undefined;
  }
  return options;
}

/** The call that does what the case asks of the command line, if the package has one. */
function callFor(example) {
  const { text, deltas, input } = example;
  const flags = toOptions(example.args ?? []);
  if (!flags || example.files) return undefined;
  const { stream, ...options } = flags;

  if (text !== undefined) return options.mode ? undefined : () => ({ results: [split(text, options)] });
  if (deltas) return options.mode || !example.want ? undefined : () => feed(deltas, options);
  if (stream) return options.mode ? () => rewrite(input, options) : undefined;
  // The command line tells text from records by itself; the package has a call for each.
  const message = input.replace(/\r?\n$/, "");
  if (!/^\s*[[{"]/.test(input) || example.want?.content === message) {
    return options.mode || !example.want ? undefined : () => ({ results: [split(message, options)] });
  }
  if (options.mode) return () => ({ output: clean(input, options) });
  return () => ({ results: splitRecord(input, options) });
}

function feed(deltas, options) {
  const stream = new Stream(options);
  return { results: [joined([...deltas.map((delta) => stream.feed(delta)), stream.finish()])] };
}

async function rewrite(input, options) {
  const errors = [];
  const output = await cleanBody(input, { ...options, onError: (error) => errors.push(error) });
  return { output, error: errors[0] };
}

function check(example, { results, output, error }) {
  if (example.status === 2) assert.ok(error instanceof Error, "it must fail");
  else assert.ifError(error);

  const trimmed = (value) => (example.trim && typeof value === "string" ? value.trim() : value);
  const wanted = example.want ? [example.want] : example.results;
  if (wanted && results) {
    assert.equal(results.length, wanted.length);
    for (const [index, want] of wanted.entries()) {
      for (const key in want) assert.deepEqual(trimmed(results[index][key] ?? null), trimmed(want[key]), key);
    }
  }
  const printed = output ?? results?.map((result) => `${JSON.stringify(result)}\n`).join("");
  if (printed === undefined) return;
  if (example.output !== undefined) assert.equal(printed, example.output);
  if (example.values) assert.deepEqual(values(printed), example.values);
  for (const words of example.has ?? []) assert.ok(printed.includes(words), `it lacks ${words}`);
  for (const words of example.lacks ?? []) assert.ok(!printed.includes(words), `it has ${words}`);
}

function values(json) {
  try {
    return [JSON.parse(json)];
  } catch {
    return json
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }
}

for (const file of readdirSync("fixtures/cases")) {
  test(file, async (context) => {
    const lines = readFileSync(`fixtures/cases/${file}`, "utf8").trim().split("\n");
    const failures = [];
    let count = 0;
    for (const example of lines.map((line) => JSON.parse(line))) {
      const call = callFor(example);
      if (!call) continue;
      count += 1;
      const outcome = await Promise.resolve()
        .then(call)
        .catch((error) => ({ error }));
      try {
        check(example, outcome);
      } catch (error) {
        failures.push(`${example.name}: ${error.message}`);
      }
    }
    context.diagnostic(`${file}: ${count} of ${lines.length} cases have a call in the package`);
    assert.deepEqual(failures, []);
  });
}
