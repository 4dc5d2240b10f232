// One connection, from dialing to its end. docs/frames.md specifies what it sends.

import type { Carrier, Dialer } from "./carriers.js";
import { format } from "./stream.js";

export const enum Frame {
  Packet,
  Join,
  Resume,
  Welcome,
  Ping,
  Pong,
  Close,
}

export const frameVersion = 1;
export const maxToken = 1024;
const secretBytes = 32;
const maxText = 200;

/** Counting checks for silence, and not time, keeps a page that was itself suspended from blaming the server. */
const checksPerTimeout = 8;
const repeatHello = 250;
/** A Close on a carrier that may lose it is sent so often, so many milliseconds apart. */
const closeRepeats = 10;
const repeatClose = 100;

const reasons = [
  "lost",
  "quit",
  "kicked",
  "shutdown",
  "timeout",
  "refused",
  "full",
  "no seat",
  "replaced",
  "unsupported",
  "protocol",
  "slow",
] as const;

/** Why a connection ended. One that a later release adds is "unknown". */
export type CloseReason = (typeof reasons)[number] | "unknown";

/** The end of a connection. Its `cause` is the error behind it on this end, if any. */
export class CloseError extends Error {
  override readonly name = "CloseError";

  constructor(
    readonly reason: CloseReason,
    /** For a person. The server may have written it, so show it as text. */
    readonly text = "",
    /** The server gave the reason. */
    readonly remote = false,
    cause?: unknown,
  ) {
    super(text ? `${reason}: ${text}` : reason, { cause });
  }
}

export function lost(cause: unknown): CloseError {
  return new CloseError("lost", "", false, cause);
}

export interface LinkConfig {
  readonly timeout: number;
  readonly dialTimeout: number;
  readonly handshakeTimeout: number;
  /** The Join or the Resume. */
  readonly hello: Uint8Array;
  readonly welcomed: (secret: Uint8Array) => void;
  readonly received: (packet: Uint8Array) => void;
  readonly ended: (cause: CloseError) => void;
}

/** The least and the most bytes in each type of frame. */
const sizes = [
  [2, Infinity],
  [3, 3 + maxToken],
  [6 + secretBytes, 6 + secretBytes],
  [3 + secretBytes, 3 + secretBytes],
  [1, 1],
  [1, 1],
  [2, 2 + maxText],
];

export class Link {
  readonly carrier: Carrier;
  /** On the clock of `performance.now`. */
  heardAt = performance.now();
  #state: "dialing" | "greeting" | "seated" | "closing" | "closed" = "dialing";
  #timers: ReturnType<typeof setInterval>[] = [];
  /** The checks since a frame last arrived. */
  #checks = 0;

  constructor(
    dial: Dialer,
    readonly config: LinkConfig,
  ) {
    this.carrier = dial({
      opened: this.#open.bind(this),
      received: this.#receive.bind(this),
      failed: (cause) => {
        this.#finish(lost(cause));
      },
    });
    this.#every(config.dialTimeout, () => {
      this.#finish(lost(new Error("the server did not answer in time")));
    });
  }

  #every(period: number, run: () => void): void {
    this.#timers.push(setInterval(run, period));
  }

  /** Stops the timers of the state before. */
  #enter(state: "greeting" | "seated" | "closing" | "closed"): void {
    this.#state = state;
    for (const timer of this.#timers.splice(0)) clearInterval(timer);
    if (state === "greeting" || state === "seated") this.#every(this.config.timeout / checksPerTimeout, this.#check.bind(this));
  }

  #open(): void {
    if (this.#state !== "dialing") return;
    const { hello, timeout, handshakeTimeout } = this.config;
    this.#enter("greeting");
    this.#every(Math.min(repeatHello, timeout / checksPerTimeout), this.#write.bind(this, hello));
    this.#every(handshakeTimeout, this.end.bind(this, new CloseError("timeout", "the login took too long")));
    this.#write(hello);
  }

  #check(): void {
    const silences = this.#checks++;
    if (silences >= checksPerTimeout) this.end(new CloseError("timeout", `nothing was heard for ${this.config.timeout} ms`));
    else if (silences > 0 && this.#state === "seated") this.send(Frame.Ping);
  }

  send(type: Frame, body: ArrayLike<number> = []): void {
    const frame = new Uint8Array(1 + body.length);
    frame[0] = type;
    frame.set(body, 1);
    this.#write(frame);
  }

  #write(frame: Uint8Array): void {
    try {
      if (this.#state !== "closed") this.carrier.send(frame);
    } catch (error) {
      this.#finish(lost(error));
    }
  }

  #receive(frame: Uint8Array): void {
    this.heardAt = performance.now();
    this.#checks = 0;
    const type: Frame | undefined = frame.at(0);
    const [least, most] = sizes.at(frame[0]) ?? [1, Infinity];
    if (frame.length > 1 && (type === Frame.Join || type === Frame.Resume || type === Frame.Welcome) && frame[1] !== frameVersion) {
      this.end(new CloseError("unsupported", `frames of version ${frame[1]}`));
    } else if (frame.length < least || frame.length > most) {
      this.end(new CloseError("protocol", "a malformed frame"));
    } else if (type === Frame.Close) {
      if (this.#state !== "closing" && !this.carrier.reliable) this.#write(frame);
      this.#finish(new CloseError(reasons.at(frame[1]) ?? "unknown", new TextDecoder().decode(frame.subarray(2)), true));
    } else if (this.#state === "seated") {
      if (type === Frame.Packet) this.config.received(frame.subarray(1));
      else if (type === Frame.Ping) this.send(Frame.Pong);
    } else if (this.#state === "greeting" && type === Frame.Welcome) {
      this.#welcome(frame[2], frame.slice(3));
    }
  }

  #welcome(offered: number, secret: Uint8Array): void {
    if (offered !== format) {
      this.end(new CloseError("unsupported", `packet format ${offered} was not offered`));
      return;
    }
    this.#enter("seated");
    this.config.welcomed(secret);
    if (this.#state === "seated") this.send(Frame.Pong); // which acknowledges the secret
  }

  /** Closes the link, and tells the server why. The first cause stands. */
  end(cause: CloseError): void {
    const state = this.#state;
    if (state === "closing" || state === "closed") return;
    const frame = Uint8Array.of(
      Frame.Close,
      reasons.findIndex((reason) => reason === cause.reason),
      ...new TextEncoder().encode(cause.text),
    );
    this.#enter("closing");
    this.config.ended(cause);
    if (state !== "dialing") this.#write(frame);
    if (state === "dialing" || this.carrier.reliable) {
      this.#finish(cause);
    } else if (this.#state === "closing") {
      let sent = 1;
      this.#every(repeatClose, () => {
        if (sent++ < closeRepeats) this.#write(frame);
        else this.#finish(cause);
      });
    }
  }

  /** Closes the carrier, with nothing more to say. */
  #finish(cause: CloseError): void {
    const state = this.#state;
    if (state === "closed") return;
    this.#enter("closed");
    if (state !== "closing") this.config.ended(cause);
    this.carrier.close();
  }
}
