// The sandbox and the watch share no objects, so they talk through DOM events, whose dispatch is synchronous.

/** Sent by the sandbox, with a Question as its detail. */
export const ASK = 'browserflow:ask';
/** The watch's reply to ASK, with a string as its detail. */
export const ANSWER = 'browserflow:answer';
/** Sent by the watch when the last piece of an action's work has finished. */
export const IDLE = 'browserflow:idle';

/** Sent ahead of a caller's script, with the start of its action as JSON. The sandbox cancels it to say that it heard. */
export const SCRIPT = 'browserflow:script';
/** Sent after that script, with the same detail, unless it threw. */
export const SCRIPT_END = 'browserflow:script-end';

export interface Answers {
  /** An action starts: all work under way is background from now on. */
  begin: '';
  /** Whether work that the action started is still under way. */
  busy: 'yes' | 'no';
  /** Whether a timer or frame callback has run lately, and so may be moving things. */
  restless: 'yes' | 'no';
  /** Whether the page observes sizes or intersections, which it learns of only in a frame. */
  observing: 'yes' | 'no';
  /** The URLs requested since the action began, one a line: after `+` if by the action. watch/work.ts has the other marks. */
  requested: string;
  /** The URL of the action's oldest request that has no answer yet, if any. */
  unanswered: string;
  /** What kind of window the page has opened since this was last asked. */
  opened: 'page' | 'blank' | '';
  /** Who listens for keys at the event's target. */
  keys: 'self' | 'ancestor' | 'nobody';
}

export type Question = keyof Answers;
