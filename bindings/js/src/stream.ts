import type { TextStream } from "../generated/glue.js";
import { newDetector, type Detector } from "./detector.js";
import { checkText } from "./inputs.js";
import { check, FINISH, STREAM, STREAM_DETECTION, toJson } from "./options.js";
import type { StreamDetectionOptions, StreamOptions } from "./options.js";
import type { Due } from "./results.js";

/** Splits one message as it arrives. However the text is cut, the joined output is the same. */
export class Stream {
  readonly #detector: Detector;
  readonly #options: string;
  #message: TextStream | undefined;
  /** The first half of a surrogate pair that a delta ended with. */
  #halfPair = "";

  constructor(options?: StreamDetectionOptions & StreamOptions);
  /** @internal */
  constructor(options: StreamOptions, detector: Detector);
  constructor(options: StreamDetectionOptions & StreamOptions = {}, detector?: Detector) {
    check(options, STREAM_DETECTION, STREAM);
    this.#detector = detector ?? newDetector(options);
    this.#options = toJson(options);
    // Options that clash are refused here, and not at the first delta.
    this.#current();
  }

  /** Takes the next piece of text. */
  feed(delta: string): Due {
    const text = this.#halfPair + checkText(delta);
    const end = text.length - Number(/[\ud800-\udbff]/.test(text.slice(-1)));
    this.#halfPair = text.slice(end);
    return parseDue(this.#current().feed(text.slice(0, end)));
  }

  /**
   * Ends the message and gives all that is still held. The stream is then ready for another.
   *
   * `cutOff` says that the token limit or a tool call ended it, so that an open block is reasoning.
   */
  finish(options: { cutOff?: boolean | undefined } = {}): Due {
    check(options, FINISH);
    const message = this.#current();
    const before = parseDue(message.feed(this.#halfPair));
    this.#message = undefined;
    this.#halfPair = "";
    const last = parseDue(message.finish(options.cutOff ?? false));
    const [reasoning, content] = [before.reasoning + last.reasoning, before.content + last.content];
    return { ...before, ...last, reasoning, content };
  }

  #current(): TextStream {
    return (this.#message ??= this.#detector.text_stream(this.#options));
  }
}

function parseDue(json: string): Due {
  const [reasoning, content, notice] = JSON.parse(json) as [string, string, Due["notice"] | null];
  return notice ? { reasoning, content, notice } : { reasoning, content };
}
