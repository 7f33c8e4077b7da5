// The popup that says why a reply was split.

import type { Strategy } from "unthink";

import { app } from "./app.js";
import { element } from "./dom.js";
import { isTrapped, sourceOf, type SplitNote } from "./notes.js";

const CAUSES: Partial<Record<Strategy, string>> = {
  perfect_match: "Its reasoning was between an opening and a closing tag.",
  missing_prefix: "It had a closing tag, but no opening tag.",
  partial_suffix: "Its closing tag was cut short.",
  missing_suffix: "It had an opening tag, but no closing tag.",
  labels: "It had no tags, but labels for its reasoning and its answer.",
  content_markers: "It had no tags, but opened with phrases that presets use for reasoning.",
  learned: "It had no tags, but opened as reasoning does.",
  heuristic: "It had no tags, but opened with a plan that turned to prose.",
};
const TRAPPED = "All of it had been stored as reasoning, which left the reply empty.";

export async function showWhy(note: SplitNote): Promise<void> {
  const { strategy, sureness, evidence } = note.why;
  const cause = isTrapped(note.original) ? TRAPPED : (CAUSES[strategy] ?? "");
  const guess = sureness === undefined ? "" : ` Where the reasoning ends is a guess, ${sureness}% sure.`;
  const content = element(
    "div",
    { className: "unthink_why" },
    element("h3", {}, "Why this reply was split"),
    element("p", {}, cause + guess),
    element("h4", {}, "As it came"),
    originalView(note),
    element(
      "details",
      {},
      element("summary", {}, "Evidence"),
      element("ul", {}, ...evidence.map((line) => element("li", {}, line))),
    ),
  );
  const options = { okButton: "Close", wider: true, leftAlign: true, allowVerticalScrolling: true };
  await app().callGenericPopup(content, app().POPUP_TYPE.TEXT, "", options);
}

/** The text that was split, with all that was taken out of it dimmed. */
export function originalView({ original, answer }: SplitNote): HTMLElement {
  const source = sourceOf(original);
  const [start, end] = typeof answer === "string" ? [0, source.length] : answer;
  const taken = (text: string): HTMLElement => element("span", { className: "unthink_taken" }, text);
  const parts = [taken(source.slice(0, start)), source.slice(start, end), taken(source.slice(end))];
  return element("div", { className: "unthink_original" }, ...parts);
}
