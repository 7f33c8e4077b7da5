// Whole texts and records, for a detector that is at hand.

import type { Detector } from "./detector.js";
import { checkText, encodeRecord } from "./inputs.js";
import { toJson, type CleanOptions, type SplitRecordOptions } from "./options.js";
import type { MessageResult, SplitResult } from "./results.js";

export function splitWith(detector: Detector, text: string, explain: boolean): SplitResult {
  const [result] = JSON.parse(detector.split(checkText(text), explain)) as [SplitResult];
  return result;
}

export function splitRecordWith(
  detector: Detector,
  record: object | string,
  options: SplitRecordOptions,
): MessageResult[] {
  return JSON.parse(detector.split_record(encodeRecord(record).json, toJson(options))) as MessageResult[];
}

export function cleanWith<T>(detector: Detector, record: T, options: CleanOptions): T {
  const { json, decode } = encodeRecord(record);
  const [cleaned, ...warnings] = detector.clean(json, toJson(options)) as [string, ...string[]];
  for (const warning of warnings) options.onWarning?.(warning);
  return decode(cleaned) as T;
}
