import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { unthinkMiddleware } from "unthink";

import { ANSWER, collect, pieces, THOUGHT } from "./support.js";

const USAGE = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const CALL = { type: "tool-call", toolCallId: "1", toolName: "add", input: "{}" };

function block(side, text, id = "0") {
  const deltas = pieces(text, 3).map((delta) => ({ type: `${side}-delta`, id, delta }));
  return [{ type: `${side}-start`, id }, ...deltas, { type: `${side}-end`, id }];
}

for (const [name, specificationVersion] of [
  ["ai5", "v2"],
  ["ai", "v3"],
  ["ai7", "v4"],
]) {
  const { generateText, jsonSchema, streamText, wrapLanguageModel } = await import(name);
  const tools = { add: { inputSchema: jsonSchema({ type: "object" }) } };

  /** The settings of a call to a model that gives these parts. */
  const call = (parts, { reason = "stop", ...options } = {}) => {
    const end =
      specificationVersion === "v2"
        ? { finishReason: reason, usage: {} }
        : { finishReason: { unified: reason }, usage: USAGE };
    const model = {
      specificationVersion,
      provider: "mock",
      modelId: "mock",
      supportedUrls: {},
      doGenerate: async () => ({ content: parts, warnings: [], ...end }),
      doStream: async () => ({ stream: ReadableStream.from([...parts, { type: "finish", ...end }]) }),
    };
    return {
      model: wrapLanguageModel({ model, middleware: unthinkMiddleware(options) }),
      prompt: "Hi",
      tools,
    };
  };
  const streamed = async (parts, options) => {
    const result = streamText(call(parts, options));
    assert.deepEqual(
      (await collect(result.fullStream)).filter(({ type }) => type === "error"),
      [],
    );
    return result.content;
  };
  const whole = async (parts, options) => (await generateText(call(parts, options))).content;
  const brief = (content) => content.map(({ type, text }) => (text === undefined ? [type] : [type, text]));

  describe(`the middleware in ${name}`, () => {
    for (const [title, text, options, want] of [
      [
        "both tags",
        "<think>🙂 Add.</think>\n\n🙂 4",
        {},
        [
          ["reasoning", "🙂 Add."],
          ["text", "🙂 4"],
        ],
      ],
      [
        "another dialect",
        "[THINK]Add.[/THINK]4",
        { eager: true },
        [
          ["reasoning", "Add."],
          ["text", "4"],
        ],
      ],
      [
        "no opener",
        "Add.</think>4",
        { prefilled: true },
        [
          ["reasoning", "Add."],
          ["text", "4"],
        ],
      ],
      ["a mention", "Strip `<think>` first.", {}, [["text", "Strip `<think>` first."]]],
    ]) {
      test(title, async () => {
        assert.deepEqual(brief(await whole([{ type: "text", text }], options)), want);
        assert.deepEqual(brief(await streamed(block("text", text), options)), want);
      });
    }

    test("the end of an open block is guessed at, but never once it is cut off", async () => {
      const text = `<think>${THOUGHT}\n\n${ANSWER}`;
      const want = [
        ["reasoning", THOUGHT],
        ["text", ANSWER],
      ];
      assert.deepEqual(brief(await whole([{ type: "text", text }])), want);
      assert.deepEqual(brief(await streamed(block("text", text))), want);
      const cutOff = await whole([{ type: "text", text }], { reason: "length" });
      assert.deepEqual(brief(cutOff), [["reasoning", `${THOUGHT}\n\n${ANSWER}`]]);
    });

    test("an open block with no answer is reasoning, however its stream ends", async () => {
      const open = block("text", "<think>Add");
      assert.deepEqual(brief(await streamed(open)), [["reasoning", "Add"]]);
      assert.deepEqual(brief(await streamed(open, { reason: "length" })), [["reasoning", "Add"]]);
      const called = await streamed([...open, CALL], { reason: "tool-calls" });
      assert.deepEqual(brief(called), [["reasoning", "Add"], ["tool-call"]]);
    });

    test("reasoning that is already apart stays, and the text is the answer", async () => {
      const parts = [...block("reasoning", "Add."), ...block("text", "It is 4.")];
      const want = [
        ["reasoning", "Add."],
        ["text", "It is 4."],
      ];
      assert.deepEqual(brief(await streamed(parts, { prefilled: true })), want);
    });

    test("other parts and the provider's metadata are kept", async () => {
      const bytes = new Uint8Array([1, 2, 3]);
      const data = specificationVersion === "v4" ? { type: "data", data: bytes } : bytes;
      const file = { type: "file", mediaType: "image/png", data };
      const providerMetadata = { google: { thoughtSignature: "s" } };
      const text = "<think>Add.</think>4";
      const parts = block("text", text);
      parts[1].providerMetadata = providerMetadata;
      for (const content of [
        await whole([{ type: "text", text, providerMetadata }, file]),
        await streamed([{ type: "response-metadata", timestamp: new Date() }, ...parts, file]),
      ]) {
        assert.deepEqual(brief(content), [["reasoning", "Add."], ["text", "4"], ["file"]]);
        assert.deepEqual(content[1].providerMetadata, providerMetadata);
        assert.deepEqual(content[2].file.uint8Array, bytes);
      }
    });

    test("a reply with no text passes", async () => {
      assert.deepEqual(await whole([]), []);
      assert.deepEqual(brief(await whole([CALL])), [["tool-call"]]);
      assert.deepEqual(brief(await streamed([CALL])), [["tool-call"]]);
    });
  });
}
