// These tests run beside an installed copy of the package, with the project as the working directory.

import { cleanStream } from "unthink";

export const THOUGHT =
  "The user wants a name for a grey cat. I should offer a few and keep it short.\n\n" +
  "Something to do with weather would suit. Let me go with three.";
export const ANSWER = "Here are three names for a grey cat: **Fog**, **Pebble** and **Ash**.";

export function pieces(sequence, size) {
  const count = Math.ceil(sequence.length / size);
  return Array.from({ length: count }, (_, index) => sequence.slice(index * size, (index + 1) * size));
}

export function joined(dues) {
  const side = (key) => dues.map((due) => due[key]).join("");
  return { reasoning: side("reasoning"), content: side("content") };
}

export async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

/** Sends `text` through `cleanStream`, `size` bytes at a time. */
export async function cleanBody(text, options, size = 7) {
  const body = ReadableStream.from(pieces(Buffer.from(text), size)).pipeThrough(cleanStream(options));
  return Buffer.concat(await collect(body)).toString();
}
