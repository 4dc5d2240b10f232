// What the two halves of a channel exchange.

export const enum StreamId {
  Control,
  Calls,
  Events,
  Collections,
  Payloads,
}

export const streams = [StreamId.Control, StreamId.Calls, StreamId.Events, StreamId.Collections, StreamId.Payloads];

export const maxRuns = 8;
/** The most sections that are unsettled, or that a report covers. */
export const sectionWindow = 1024;
/** How far sending may run ahead of the oldest message not yet taken. */
export const messageWindow = 1024;

/** A part of a message, or the news that it was cancelled. */
export interface Fragment {
  readonly stream: StreamId;
  /** Only the low bits count. */
  readonly message: number;
  readonly cancelled: boolean;
  readonly offset: number;
  readonly last: boolean;
  readonly data: Uint8Array;
}

/** The answer to a poll. Only the low bits of its numbers count. */
export interface Report {
  readonly newest: number;
  /** Stretches of sections, from the newest back. */
  readonly runs: readonly { readonly missing: number; readonly arrived: number }[];
  /** For each stream that was polled, how many messages are taken. */
  readonly taken: readonly (number | undefined)[];
}
