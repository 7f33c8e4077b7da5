// A user's program, which must pass the type checker against the installed package.

import type { LanguageModelMiddleware as Version6 } from "ai";
import type { LanguageModelMiddleware as Version5 } from "ai5";
import type { LanguageModelMiddleware as Version7 } from "ai7";
import { clean, cleanStream, split, Splitter, Stream, unthinkMiddleware } from "unthink";

export const middleware: Version5 & Version6 & Version7 = unthinkMiddleware({ prefilled: "auto" });
export const answer: string = split("4").content + new Stream({ eager: true }).finish().content;
export const messages: { role: string }[] = clean([{ role: "user" }], { mode: "drop" });
export const start: number | undefined = new Splitter().explain("4").explain.spans[0]?.span[0];
export const response = new Response((await fetch("/")).body?.pipeThrough(cleanStream()));

// @ts-expect-error: a stream has no threshold.
new Stream({ minConfidence: 80 });
