// As much of SillyTavern as the extension uses, as in its public/scripts/st-context.js.

/** What the app keeps beside one text of a message. */
export interface Extra {
  reasoning?: string;
  reasoning_type?: string;
  /** Translations, which the app shows in place of the text and the reasoning. */
  display_text?: string;
  reasoning_display_text?: string;
  /** The kind of a narrator's or system message. */
  type?: string;
  api?: string;
  media?: unknown[];
  tool_invocations?: unknown[];
  /** This extension's note. */
  unthink?: unknown;
}

/** `mes` and `extra` are the swipe on show, and have a copy in `swipes` and `swipe_info`. */
export interface Message {
  mes: string;
  extra?: Extra;
  is_user?: boolean;
  send_date?: unknown;
  gen_started?: unknown;
  swipe_id?: number;
  swipes?: (string | undefined)[];
  swipe_info?: ({ send_date?: unknown; extra?: Extra } | undefined)[];
}

type EventName =
  | "CHARACTER_MESSAGE_RENDERED"
  | "GENERATION_ENDED"
  | "GENERATION_STARTED"
  | "MESSAGE_EDITED"
  | "MESSAGE_RECEIVED"
  | "MESSAGE_SWIPED"
  | "MESSAGE_UPDATED";

type Listener = (...args: never[]) => unknown;

interface PopupOptions {
  okButton?: string;
  cancelButton?: string;
  wider?: boolean;
  leftAlign?: boolean;
  allowVerticalScrolling?: boolean;
}

export interface Context {
  chat: Message[];
  chatId?: string;
  eventSource: Record<"on" | "makeFirst", (event: string, listener: Listener) => void>;
  eventTypes: Record<EventName, string>;
  extensionSettings: { unthink?: unknown };
  streamingProcessor: {
    timeStarted: unknown;
    abortController: AbortController;
    toolCalls?: unknown[];
  } | null;
  POPUP_TYPE: Record<"TEXT" | "CONFIRM", number>;
  POPUP_RESULT: Record<"AFFIRMATIVE", number>;
  callGenericPopup(
    content: HTMLElement,
    type: number,
    input: string,
    options: PopupOptions,
  ): Promise<unknown>;
  canPerformToolCalls(type: string): boolean;
  saveChat(): Promise<void>;
  saveSettingsDebounced(): void;
  updateMessageBlock(id: number, message: Message): void;
}

declare const SillyTavern: { getContext(): Context };
declare const toastr: Record<"info" | "success", (text: string, title: string) => void>;

/** The app's state as it is now. It must be asked for anew after any wait. */
export function app(): Context {
  return SillyTavern.getContext();
}

/** Calls `listener` before the app's own listeners and other extensions'. */
export function listenFirst(event: EventName, listener: Listener): void {
  app().eventSource.makeFirst(app().eventTypes[event], listener);
}

export function listen(event: EventName, listener: Listener): void {
  app().eventSource.on(app().eventTypes[event], listener);
}

export function toast(kind: "info" | "success", text: string): void {
  toastr[kind](text, "unthink");
}

/** Draws a message anew, if it is in the page. */
export function redraw(message: Message): void {
  const id = app().chat.indexOf(message);
  if (document.querySelector(`#chat .mes[mesid="${id}"]`)) app().updateMessageBlock(id, message);
}

/** Says so, if the app or the user is writing a message and would overwrite a change to it. */
export function refusesWhileBusy(): boolean {
  const { generating, swiping } = document.body.dataset;
  const isEditing = document.querySelector("#chat .edit_textarea, #chat .reasoning_edit_textarea") !== null;
  if (generating || swiping) toast("info", "Wait until the reply is finished.");
  else if (isEditing) toast("info", "Finish editing the message first.");
  return Boolean(generating || swiping) || isEditing;
}

export async function confirm(content: HTMLElement, okButton: string): Promise<boolean> {
  const options = { okButton, cancelButton: "Cancel", allowVerticalScrolling: true };
  const answer = await app().callGenericPopup(content, app().POPUP_TYPE.CONFIRM, "", options);
  return answer === app().POPUP_RESULT.AFFIRMATIVE;
}
