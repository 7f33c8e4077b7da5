// Whole texts and records, for a detector that is at hand.

import type { Detector } from "./detector.js";
import { checkText, encodeRecord } from "./inputs.js";
import { toCleaningJson, toJson, type CleanOptions, type SplitRecordOptions } from "./options.js";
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

type Outcome = [result: MessageResult, changed: boolean, guess: boolean];

export function cleanWith<T>(detector: Detector, record: T, options: CleanOptions & { live?: boolean }): T {
  const { json, decode } = encodeRecord(record);
  const given = detector.clean(json, toCleaningJson(options), options.onMessage !== undefined);
  const [cleaned, outcomes, ...warnings] = given as [string, string, ...string[]];
  for (const [result, changed, guess] of JSON.parse(outcomes) as Outcome[]) {
    options.onMessage?.({ ...result, changed, guess });
  }
  for (const warning of warnings) options.onWarning?.(warning);
  return decode(cleaned) as T;
}
