// The npm package. It is loaded apart from the rest, so that the panel can say why if that fails.

import type * as Unthink from "unthink";

import { settings, type TagPair } from "./settings.js";

export interface Splitters {
  plain: Unthink.Splitter;
  /** Also knows reasoning that has no opener and was cut off before its closer. */
  maybePrefilled: Unthink.Splitter;
}

let library: typeof Unthink | undefined;
let made: { tags: string; splitters: Splitters } | undefined;

export async function load(): Promise<void> {
  const loaded = (await import(new URL("unthink.js", import.meta.url).href)) as typeof Unthink;
  // The WebAssembly starts at its first use.
  loaded.split("");
  library = loaded;
}

/** For the user's tags as they are now. There are none until the library has loaded. */
export function splitters(): Splitters | undefined {
  const tags = JSON.stringify(settings().tags);
  if (library && made?.tags !== tags) {
    const options = toOptions(settings().tags);
    const plain = new library.Splitter(options);
    const maybePrefilled = new library.Splitter({ ...options, prefilled: "auto" });
    made = { tags, splitters: { plain, maybePrefilled } };
  }
  return made?.splitters;
}

function toOptions(tags: TagPair[]): Unthink.DetectionOptions {
  const trimmed = tags.map(({ open, close }) => ({ open: open.trim(), close: close.trim() }));
  const pairs = trimmed.filter(({ open, close }) => open && close);
  const closers = trimmed.filter(({ open, close }) => !open && close);
  return { open: pairs.map(({ open }) => open), close: [...pairs, ...closers].map(({ close }) => close) };
}
