/** What went wrong. docs/clients.md says when each arises. */
export type ErrorCode =
  | "malformed"
  | "version"
  | "schema"
  | "outdated"
  | "limit"
  | "range"
  | "usage"
  | "not-connected"
  | "queue-full"
  | "refused"
  | "never-sent"
  | "outcome-unknown"
  | "cancelled";

/** Any error of a replica. The message of a "refused" one is the server's reason. */
export class EarshotError extends Error {
  override readonly name = "EarshotError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** Refuses bytes that a correct server would not have sent. */
export function malformed(fault: string): never {
  throw new EarshotError("malformed", fault);
}

/** Returns a setting, or its default, and refuses one below `least`. */
export function setting(name: string, value: number | undefined, byDefault: number, least: number): number {
  if (value !== undefined && !(Number.isFinite(value) && value >= least)) {
    throw new EarshotError("usage", `${name} is ${value}, and must be a finite number from ${least}`);
  }
  return value ?? byDefault;
}

/**
 * Calls a game's handler. A packet is acknowledged whole, so a handler must not be able to
 * cut it short: what it throws is reported as uncaught, as for an event listener.
 */
export function notify<A extends unknown[]>(handler: ((...args: A) => void) | undefined, ...args: A): void {
  try {
    handler?.(...args);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
