// Asks the library what a reply would be, once split.

import type { MessageResult, Strategy } from "unthink";

import { splitters } from "./library.js";
import { reasoningOf, type Reply } from "./replies.js";
import { NEVER_GUESS, settings } from "./settings.js";

/** What is kept of a decision, to show later. */
export interface Why {
  strategy: Strategy;
  /** In percent, if the split is a guess. */
  sureness?: number;
  /** The library's own words. */
  evidence: string[];
}

export interface Finding {
  text: string;
  reasoning: string;
  why: Why;
}

const TAGGED: Strategy[] = ["perfect_match", "missing_prefix", "partial_suffix", "missing_suffix"];
/** Of each kind. They are saved with the chat, so they are kept few. */
const MAX_NOTES = 4;

/** The split of a reply, however unsure, unless the library would leave the reply alone. */
export function find(reply: Reply): Finding | undefined {
  const { strict, guessing } = splitters() ?? {};
  if (!strict || !guessing) return undefined;
  const message = { is_user: false, mes: reply.text, extra: { reasoning: reasoningOf(reply) } };
  const [result] = strict.splitRecord(message, { explain: true });
  if (!result || result.strategy === "none" || result.strategy === "native") return undefined;

  const why = toWhy(result);
  const { mes: text, extra } = (why.sureness === undefined ? strict : guessing).clean(message);
  return text === reply.text ? undefined : { text, reasoning: extra.reasoning, why };
}

/** The split of a reply that was continued after `earlier`. What was its answer then stays its answer. */
export function findAfter(earlier: string, reply: Reply): Finding | undefined {
  const answer = earlier.trimEnd();
  const addition = reply.text.slice(answer.length);
  if (!reply.text.startsWith(answer) || !addition.trim()) return undefined;
  const found = find({ ...reply, text: addition });
  if (!found || isGuess(found)) return undefined;
  return { ...found, text: answer + spaceBefore(found.text, addition) + found.text };
}

/** The library takes the whitespace around a leading block with it, but the earlier text needs some. */
function spaceBefore(answer: string, addition: string): string {
  if (answer !== answer.trimStart()) return "";
  const leading = addition.slice(0, addition.length - addition.trimStart().length);
  const block = addition.slice(0, Math.max(0, addition.lastIndexOf(answer)));
  return leading || block.slice(block.trimEnd().length);
}

/** Whether a reply that is to be continued is still in its reasoning. */
export function isStillReasoning(reply: Reply): boolean {
  if (!reply.text.trim()) return true;
  return !reasoningOf(reply) && splitters()?.maybePrefilled.split(reply.text).strategy !== "none";
}

export function isGuess(finding: Finding): boolean {
  return finding.why.sureness !== undefined;
}

export function isSureEnough({ why }: Finding): boolean {
  const needed = settings().sureness;
  return why.sureness === undefined || (needed < NEVER_GUESS && why.sureness >= needed);
}

function toWhy({ strategy, boundary, confidence, probability, explain }: MessageResult): Why {
  const step = explain?.steps.find((step) => step.strategy === strategy);
  const notes = [...(explain?.markers.slice(0, MAX_NOTES) ?? []), ...(step?.notes.slice(-MAX_NOTES) ?? [])];
  const evidence = [
    ...(step ? [step.reason] : []),
    ...notes.map(({ text, note }) => (text ? `“${text}”: ${note}` : note)),
  ];
  if (TAGGED.includes(strategy) && (boundary === "closer" || boundary === "marker")) {
    return { strategy, evidence };
  }
  const sureness = probability === undefined ? confidence : Math.floor(probability * 100);
  return { strategy, sureness, evidence };
}
