import { app } from "./app.js";

export interface TagPair {
  open: string;
  close: string;
}

export interface Settings {
  enabled: boolean;
  /** How sure a guess must be, in percent. */
  sureness: number;
  tags: TagPair[];
}

/** At this setting no guess is taken. */
export const NEVER_GUESS = 100;
/** It admits the presets' untagged forms, whose confidence is 75, and not the weaker guesses from layout. */
const DEFAULT_SURENESS = 75;

export function settings(): Settings {
  const saved = app().extensionSettings.unthink as Partial<Settings> | undefined;
  return { enabled: true, sureness: DEFAULT_SURENESS, tags: [], ...saved };
}

export function changeSettings(change: Partial<Settings>): void {
  app().extensionSettings.unthink = { ...settings(), ...change };
  app().saveSettingsDebounced();
}
