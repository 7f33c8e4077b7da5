import { withDetector } from "./detector.js";
import { check, CLEAN_STREAM, DETECTION, toCleaningJson, typeName } from "./options.js";
import type { CleanStreamOptions, DetectionOptions } from "./options.js";

/**
 * Cleans the body of a streamed response: the same protocol comes out, with leaked reasoning in its proper
 * channel. A stream with nothing to change passes byte for byte.
 */
export function cleanStream(
  options: DetectionOptions & CleanStreamOptions = {},
): TransformStream<Uint8Array, Uint8Array> {
  check(options, DETECTION, CLEAN_STREAM);
  const stream = withDetector(options, (detector) => detector.wire_stream(toCleaningJson(options)));
  const { onError } = options;

  function pass(bytes: Uint8Array, controller: TransformStreamDefaultController<Uint8Array>): void {
    if (bytes.length > 0) controller.enqueue(bytes);
    const errors = stream.take_errors();
    if (stream.is_stopped()) throw new RangeError(errors.at(-1));
    for (const message of errors) onError?.(new Error(message));
  }

  return new TransformStream({
    transform(chunk, controller) {
      const type = typeName(chunk);
      if (type !== "Uint8Array") throw new TypeError(`a chunk must be a Uint8Array, not ${type}`);
      pass(stream.feed(chunk), controller);
    },
    flush(controller) {
      pass(stream.finish(), controller);
      stream.free();
    },
  });
}
