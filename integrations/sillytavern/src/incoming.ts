// Splits replies as they arrive, are continued and are edited.

import { app, listen, listenFirst, redraw, type Message } from "./app.js";
import { find, findAfter, isGuess, isStillReasoning, type Finding, type Guesses } from "./findings.js";
import { applySplit, isTrapped, noteOf, withNote } from "./notes.js";
import { isModels, read, shownSwipe, swipesOf, write, type Reply } from "./replies.js";
import { settings } from "./settings.js";

/** The kinds of `MESSAGE_RECEIVED` whose text no model has just written. */
const NOT_GENERATED = ["first_message", "command", "extension"];
const CONTINUES = ["continue", "append", "appendFinal"];

/** The reply that is being continued, as it was. */
let continued: { message: Message; earlier: Reply } | undefined;
/** Replies that came whole. The app adds their other choices as swipes only after it has announced them. */
let awaitingChoices: { message: Message; sendDate: unknown; swipe: number }[] = [];
/** Cancelling an edit is announced as an update too, but not as an edit. */
let edited: Message | undefined;

export function watchIncoming(): void {
  listenFirst("GENERATION_STARTED", onStarted);
  listenFirst("MESSAGE_RECEIVED", onReceived);
  // On a continue, the app's parser puts the earlier reasoning before the text, so it must come first.
  listenFirst("CHARACTER_MESSAGE_RENDERED", onContinued);
  listen("GENERATION_ENDED", onEnded);
  listenFirst("MESSAGE_EDITED", (id: number) => (edited = app().chat[id]));
  listenFirst("MESSAGE_UPDATED", onUpdated);
}

function onStarted(type: string, _options: unknown, isDryRun: boolean): void {
  const message = app().chat.at(-1);
  if (isDryRun || !isModels(message)) return;
  if (type === "continue") continued = { message, earlier: read(message) };
  // A new swipe inherits `extra`. The last one keeps its note in `swipe_info`.
  if (type === "swipe") delete message.extra?.unthink;
}

function onReceived(id: number, type: string): void {
  const message = app().chat[id];
  if (!settings().enabled || !isModels(message) || [...NOT_GENERATED, ...CONTINUES].includes(type)) return;
  const reply = read(message);
  settle(message, reply, type, (guesses) => find(reply, guesses));
  if (streamOf(message)) splitChoices(message, message.send_date, shownSwipe(message));
  else awaitingChoices.push({ message, sendDate: message.send_date, swipe: shownSwipe(message) });
}

function onContinued(id: number, type: string): void {
  if (!CONTINUES.includes(type) || !continued || continued.message !== app().chat[id]) return;
  const { message, earlier } = continued;
  continued = undefined;
  if (noteOf(earlier)?.state === "unfinished") write(message, withNote(read(message), undefined));
  if (!settings().enabled) return;

  const reply = read(message);
  const isOneText = noteOf(earlier)?.state !== "put_back" && isStillReasoning(earlier);
  settle(message, reply, "continue", (guesses) =>
    isOneText ? find(reply, guesses) : findAfter(earlier.text, reply),
  );
}

async function onEnded(): Promise<void> {
  const waiting = awaitingChoices.filter(({ message }) => app().chat.includes(message));
  awaitingChoices = [];
  const counts = waiting.map(({ message, sendDate, swipe }) => splitChoices(message, sendDate, swipe));
  if (counts.some((count) => count > 0)) await app().saveChat();
}

/** What the user has just typed is split only at tags and markers. */
function onUpdated(id: number): void {
  const message = app().chat[id];
  const wasEdited = message === edited;
  edited = undefined;
  if (!wasEdited || !settings().enabled || !isModels(message)) return;
  const reply = read(message);
  const [finding, note] = [find(reply, "none"), noteOf(reply)];
  if (!finding) return;
  if (note?.state === "put_back" && note.strategy === finding.why.strategy) return;
  write(message, applySplit(reply, finding));
  redraw(message);
}

/** A reply that may be unfinished is never split on a guess, but is marked if there is any to offer. */
function settle(
  message: Message,
  reply: Reply,
  type: string,
  search: (guesses: Guesses) => Finding | undefined,
): void {
  const isUnfinished = mayBeUnfinished(message, type);
  const finding = search(isUnfinished ? "any" : "sure");
  if (!finding) return;
  if (isUnfinished && isGuess(finding)) {
    write(message, withNote(reply, { state: "unfinished" }));
  } else {
    write(message, applySplit(reply, finding));
    redraw(message);
  }
}

/** Splits the other choices of the request that gave swipe `first`, and says how many there were. */
function splitChoices(message: Message, sendDate: unknown, first: number): number {
  const choices = swipesOf(message).filter(
    (swipe) => swipe > first && message.swipe_info?.[swipe]?.send_date === sendDate,
  );
  const guesses = streamOf(message)?.abortController.signal.aborted ? "none" : "sure";
  for (const swipe of choices) {
    // Each has a copy of the first one's note.
    const reply = withNote(read(message, swipe), undefined);
    const finding = find(reply, guesses);
    write(message, finding ? applySplit(reply, finding) : reply, swipe);
  }
  return choices.length;
}

/** The stream that wrote the message. One that failed is still around during later replies. */
function streamOf(message: Message): ReturnType<typeof app>["streamingProcessor"] {
  const stream = app().streamingProcessor;
  return stream?.timeStarted === message.gen_started ? stream : null;
}

/** Whether the reply may rightly have no answer: it was stopped, or it calls a tool, or it is a picture. */
function mayBeUnfinished(message: Message, type: string): boolean {
  if (message.extra?.media?.length) return true;
  const stream = streamOf(message);
  if (stream) return stream.abortController.signal.aborted || Boolean(stream.toolCalls?.length);
  // The app looks for the calls of a whole reply only after it has announced it.
  return isTrapped(read(message)) && app().canPerformToolCalls(type);
}
