// Starts the WebAssembly at its first use, and frees what a single call makes in it.

import bytes from "unthink-wasm";

import { Detector, initSync } from "../generated/glue.js";
import { toJson, type DetectionOptions } from "./options.js";

export type { Detector };

/** The garbage collector frees it. */
export function newDetector(options: DetectionOptions): Detector {
  initSync({ module: bytes });
  return new Detector(toJson(options), options.model);
}

export function withDetector<T>(options: DetectionOptions, use: (detector: Detector) => T): T {
  const detector = newDetector(options);
  try {
    return use(detector);
  } finally {
    detector.free();
  }
}
