export { cleanStream } from "./clean-stream.js";
export { unthinkMiddleware, type Middleware, type MiddlewareOptions } from "./middleware.js";
export type {
  CleanOptions,
  CleanStreamOptions,
  DetectionOptions,
  SplitRecordOptions,
  StreamDetectionOptions,
  StreamOptions,
} from "./options.js";
export type {
  CleanedMessage,
  Due,
  Explanation,
  MessageResult,
  Note,
  Span,
  SplitResult,
  Strategy,
} from "./results.js";
export { clean, split, splitRecord, Splitter } from "./splitter.js";
export { Stream } from "./stream.js";
