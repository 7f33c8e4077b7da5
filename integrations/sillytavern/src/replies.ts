// Reads and writes one swipe of a message, wherever the app keeps it.

import type { Extra, Message } from "./app.js";

/** One text of the model's, with what is kept beside it. It is replaced, never changed. */
export interface Reply {
  readonly text: string;
  readonly extra: Readonly<Extra>;
}

export function shownSwipe(message: Message): number {
  return message.swipe_id ?? 0;
}

/** The swipes that have a place for reasoning. */
export function swipesOf(message: Message): number[] {
  const others = [...(message.swipes ?? []).keys()].filter(
    (swipe) => swipe !== shownSwipe(message) && message.swipe_info?.[swipe],
  );
  return [shownSwipe(message), ...others];
}

/** Whether a model may have written it: not the user, a narrator, the app or `/sendas`. */
export function isModels(message: Message | undefined): message is Message {
  return message !== undefined && !message.is_user && !message.extra?.type && message.extra?.api !== "manual";
}

/** A character's greeting comes before the user's first message, and was never generated. */
export function isGreeting(chat: Message[], id: number): boolean {
  const firstOfUser = chat.findIndex((message) => message.is_user);
  return !chat[id]?.gen_started && (firstOfUser === -1 || id < firstOfUser);
}

export function read(message: Message, swipe = shownSwipe(message)): Reply {
  const isShown = swipe === shownSwipe(message);
  const text: unknown = isShown ? message.mes : message.swipes?.[swipe];
  const extra = isShown ? message.extra : message.swipe_info?.[swipe]?.extra;
  return { text: typeof text === "string" ? text : "", extra: { ...extra } };
}

export function write(message: Message, reply: Reply, swipe = shownSwipe(message)): void {
  if (swipe === shownSwipe(message)) {
    message.mes = reply.text;
    message.extra = { ...reply.extra };
  }
  // The app makes these copies of a new reply itself, a moment later.
  if (message.swipes?.[swipe] !== undefined) message.swipes[swipe] = reply.text;
  const info = message.swipe_info?.[swipe];
  if (info) info.extra = structuredClone(reply.extra);
}

export function reasoningOf(reply: Reply): string {
  return reply.extra.reasoning ?? "";
}

export function isSame(a: Reply, b: Reply): boolean {
  return a.text === b.text && reasoningOf(a) === reasoningOf(b);
}
