// The buttons on a reply: put it back, ask why, or split it after all.

import { app, confirm, listen, redraw, refusesWhileBusy, toast, type Message } from "./app.js";
import { element } from "./dom.js";
import { find } from "./findings.js";
import { splitters } from "./library.js";
import { applySplit, isTrapped, noteOf, originalWithEdits, putBack } from "./notes.js";
import { isModels, isSame, read, write, type Reply } from "./replies.js";
import { originalView, showWhy } from "./why.js";

const BUTTONS = {
  why: { icon: "fa-circle-question", title: "Why was this reply split?", act: explain },
  put_back: { icon: "fa-rotate-left", title: "Put this reply back as it came", act: undo },
  split: { icon: "fa-scissors", title: "Split the reasoning from this reply", act: splitAnyway },
};

type ButtonName = keyof typeof BUTTONS;

export function watchButtons(): void {
  const chat = document.querySelector("#chat");
  if (chat) new MutationObserver(refreshButtons).observe(chat, { childList: true });
  listen("CHARACTER_MESSAGE_RENDERED", refreshButtons);
  listen("GENERATION_ENDED", refreshButtons);
  listen("MESSAGE_SWIPED", refreshButtons);
  listen("MESSAGE_UPDATED", refreshButtons);
  refreshButtons();
}

export function refreshButtons(): void {
  const { chat } = app();
  for (const block of document.querySelectorAll("#chat > .mes")) {
    const names = buttonsFor(chat[Number(block.getAttribute("mesid"))]);
    const shown = [...block.querySelectorAll<HTMLElement>(".mes_buttons > .unthink_button")];
    if (shown.map((button) => button.dataset.unthink).join() === names.join()) continue;
    for (const button of shown) button.remove();
    block.querySelector(".mes_buttons > .mes_edit")?.before(...names.map((name) => button(name, block)));
  }
}

function buttonsFor(message: Message | undefined): ButtonName[] {
  if (!isModels(message)) return [];
  const reply = read(message);
  const note = noteOf(reply);
  if (note?.state === "split") return ["why", "put_back"];
  // An empty reply is worth a guess that the settings refuse.
  return splitters() && (note || (isTrapped(reply) && find(reply, "any"))) ? ["split"] : [];
}

function button(name: ButtonName, block: Element): HTMLElement {
  const { icon, title, act } = BUTTONS[name];
  const made = element("div", { className: `mes_button unthink_button fa-solid ${icon}`, title });
  made.dataset.unthink = name;
  made.addEventListener("click", () => {
    // Deleting and moving messages numbers them anew.
    const message = app().chat[Number(block.getAttribute("mesid"))];
    if (message) void act(message);
  });
  return made;
}

async function explain(message: Message): Promise<void> {
  const note = noteOf(read(message));
  if (note?.state === "split") await showWhy(note);
}

async function undo(message: Message): Promise<void> {
  const reply = read(message);
  const note = noteOf(reply);
  if (note?.state !== "split" || refusesWhileBusy()) return;
  const original = originalWithEdits(reply, note);
  if (!original) {
    const question = element(
      "div",
      {},
      element("h3", {}, "Put this reply back?"),
      element("p", {}, "It has changed since it was split. Those changes will be lost, and it will read:"),
      originalView(note),
    );
    if (!(await confirm(question, "Put back")) || refusesWhileBusy()) return;
    if (!app().chat.includes(message) || !isSame(read(message), reply)) return;
  }
  await replace(message, putBack(reply, original ?? note.original, note));
}

async function splitAnyway(message: Message): Promise<void> {
  if (refusesWhileBusy()) return;
  const reply = read(message);
  const finding = find(reply, "any");
  if (finding) await replace(message, applySplit(reply, finding));
  else toast("info", "No place to split this reply was found.");
}

async function replace(message: Message, reply: Reply): Promise<void> {
  write(message, reply);
  redraw(message);
  refreshButtons();
  await app().saveChat();
}
