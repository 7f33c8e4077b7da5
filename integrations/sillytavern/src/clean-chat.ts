// "Clean this chat": splits the replies that are there already, once the user has heard how many.

import { app, confirm, redraw, refusesWhileBusy, toast, type Message } from "./app.js";
import { refreshButtons } from "./buttons.js";
import { element } from "./dom.js";
import { find, isGuess, type Finding } from "./findings.js";
import { applySplit, noteOf } from "./notes.js";
import { isGreeting, isModels, isSame, read, shownSwipe, swipesOf, write, type Reply } from "./replies.js";

interface Change {
  message: Message;
  swipe: number;
  reply: Reply;
  finding: Finding;
}

/** How long to work before letting the page draw, in milliseconds. */
const TURN = 50;

export async function cleanChat(): Promise<void> {
  if (!app().chatId) return toast("info", "Open a chat first.");
  if (refusesWhileBusy()) return;
  const planned = await plan([...app().chat]);
  if (planned.length === 0) return toast("info", "No reply in this chat would change.");
  if (!(await confirm(question(planned), "Clean")) || refusesWhileBusy()) return;

  const present = new Set(app().chat);
  const changes = planned.filter(
    ({ message, swipe, reply }) => present.has(message) && isSame(read(message, swipe), reply),
  );
  for (const { message, swipe, finding } of changes) {
    write(message, applySplit(read(message, swipe), finding), swipe);
    if (swipe === shownSwipe(message)) redraw(message);
  }
  refreshButtons();
  if (changes.length > 0) await app().saveChat();
  toast("success", `${replies(changes.length)} changed.`);
}

async function plan(chat: Message[]): Promise<Change[]> {
  const changes: Change[] = [];
  let turnStart = performance.now();
  for (const [id, message] of chat.entries()) {
    if (!isModels(message) || isGreeting(chat, id)) continue;
    const calledTool = Boolean(chat[id + 1]?.extra?.tool_invocations);
    for (const swipe of swipesOf(message)) {
      const reply = read(message, swipe);
      const state = noteOf(reply)?.state;
      if (state === "put_back" || state === "split") continue;
      const mayHaveNoAnswer = state === "unfinished" || calledTool || Boolean(reply.extra.media?.length);
      const finding = find(reply, mayHaveNoAnswer ? "none" : "sure");
      if (finding) changes.push({ message, swipe, reply, finding });
    }
    if (performance.now() - turnStart > TURN) {
      await new Promise((resolve) => setTimeout(resolve));
      turnStart = performance.now();
    }
  }
  return changes;
}

function question(changes: Change[]): HTMLElement {
  const hidden = changes.filter(({ message, swipe }) => swipe !== shownSwipe(message)).length;
  const guesses = changes.filter(({ finding }) => isGuess(finding)).length;
  const details = [
    ...(hidden > 0 ? [`${hidden} in swipes that are not on show`] : []),
    ...(guesses > 0 ? [`${guesses} on a guess`] : []),
  ];
  const count = `${replies(changes.length)} would change${details.length > 0 ? ": " : ""}${details.join(", ")}.`;
  return element(
    "div",
    {},
    element("h3", {}, "Clean this chat?"),
    element("p", {}, count),
    element("p", {}, "Nothing is deleted, and each reply can be put back."),
  );
}

function replies(count: number): string {
  return count === 1 ? "1 reply" : `${count} replies`;
}
