import type { Dialer } from "./carriers.js";
import { EarshotError, notify, setting } from "./errors.js";
import { CloseError, Frame, frameVersion, Link, lost, maxToken } from "./link.js";
import type { Replica } from "./replica.js";
import { format } from "./stream.js";
import type { GameTypes } from "./types.js";

/** What became of the connection. "left" is the last, even for a client that never joined. */
export type ConnectionEvent = { kind: "joined" | "resumed"; carrier: string } | { kind: "dropped" | "left"; cause: CloseError };

/** Times are in milliseconds. */
export interface ConnectionOptions {
  /** The ways to the server, best first. Each new connection tries them in this order. */
  dialers: readonly Dialer[];
  /** Returns what the server will check, of at most 1,024 bytes. It is called before each join, and not to resume. */
  token?: () => string | Promise<string>;
  onEvent?: (event: ConnectionEvent) => void;
  /** The silence after which a connection counts as lost. The default is 3,000. */
  timeout?: number;
  /** How long a dialer has before the next is tried. The default is 4,000. */
  dialTimeout?: number;
  /** How long a connection then waits for its seat, and for the token. The default is 10,000. */
  handshakeTimeout?: number;
  /** For how long after losing a connection it begins new rounds of its dialers. The default is 30,000. The first connection gets one round. */
  reconnect?: number;
}

/** The pause between rounds of the dialers doubles from the first to the longest. */
const firstPause = 100;
const longestPause = 2000;
/** The most time that one frame makes up for with inputs. */
const longestFrame = 250;

/** How an attempt ended, and whether it had a seat before that. */
interface Outcome {
  readonly cause: CloseError;
  readonly seated: boolean;
}

function resumable({ reason }: CloseError): boolean {
  return reason === "lost" || reason === "timeout" || reason === "slow";
}

/** Keeps a replica connected to a server of `replicate/transport`. It applies each packet as it arrives. */
export class Connection<G extends GameTypes> {
  readonly #replica: Replica<G>;
  readonly #options: ConnectionOptions;
  readonly #timeouts: { timeout: number; dialTimeout: number; handshakeTimeout: number };
  readonly #reconnect: number;
  /** The link that has the seat. */
  #seated: Link | undefined;
  #secret: Uint8Array | undefined;
  #attempt = 0;
  /** Why the client is leaving, once it is, and what ends the present wait or link. */
  #stopped: CloseError | undefined;
  #interrupt: ((cause: CloseError) => void) | undefined;
  /** The time since the last tick, in ticks. */
  #owed = 0;

  /** Begins to connect, and returns at once. The replica is reset on joining, and on leaving. */
  constructor(replica: Replica<G>, options: ConnectionOptions) {
    if (options.dialers.length === 0) throw new EarshotError("usage", "a connection needs a dialer");
    this.#replica = replica;
    this.#options = { ...options, dialers: [...options.dialers] };
    this.#timeouts = {
      timeout: setting("timeout", options.timeout, 3000, 1),
      dialTimeout: setting("dialTimeout", options.dialTimeout, 4000, 1),
      handshakeTimeout: setting("handshakeTimeout", options.handshakeTimeout, 10_000, 1),
    };
    this.#reconnect = setting("reconnect", options.reconnect, 30_000, 0);
    void this.#stayConnected().then((cause) => {
      replica.reset(); // so that no request waits for ever
      notify(options.onEvent, { kind: "left", cause });
    });
  }

  /** The name of the carrier that has the seat, if any does. */
  get carrier(): string | undefined {
    return this.#seated?.carrier.name;
  }

  /** The milliseconds since the server was heard, or 0 without a connection. */
  get silence(): number {
    return this.#seated ? performance.now() - this.#seated.heardAt : 0;
  }

  /**
   * Runs one frame of `dt` milliseconds. It advances the replica, calls `tick` for each of the
   * server's ticks that has passed while the replica is ready, and sends what the replica has to say.
   * It returns the share of the next tick that has passed, for {@link Prediction.drawn}.
   */
  update(dt: number, tick?: () => void): number {
    const replica = this.#replica;
    replica.advance(dt);
    if (!this.#seated || replica.tickInterval === 0) return 1;
    this.#owed += Math.min(dt > 0 ? dt : 0, Math.max(longestFrame, replica.tickInterval)) / replica.tickInterval;
    const ticks = Math.floor(this.#owed);
    this.#owed -= ticks;
    for (let n = 0; n < ticks && replica.ready; n++) notify(tick);
    const ack = ticks > 0 ? replica.acknowledge(performance.now()) : undefined;
    if (ack) this.#send(ack);
    return this.#owed;
  }

  #send(packet: Uint8Array): void {
    this.#seated?.send(Frame.Packet, packet);
  }

  /** Gives up the seat. "left" follows. */
  close(): void {
    this.#stop(new CloseError("quit"));
  }

  #stop(cause: CloseError): void {
    this.#stopped ??= cause;
    this.#interrupt?.(this.#stopped);
  }

  /** Returns what a promise gives, unless that takes too long or the client stops. */
  #wait<T>(most: number, promise?: Promise<T>): Promise<T | undefined> {
    let timer: ReturnType<typeof setTimeout>;
    const over = new Promise<undefined>((resolve) => {
      const end = (): void => {
        resolve(undefined);
      };
      timer = setTimeout(end, this.#stopped ? 0 : most);
      this.#interrupt = end;
    });
    return Promise.race(promise ? [promise, over] : [over]).finally(() => {
      clearTimeout(timer);
    });
  }

  async #stayConnected(): Promise<CloseError> {
    let deadline = 0;
    for (let pause = firstPause; ; pause = Math.min(2 * pause, longestPause)) {
      const { cause, seated } = await this.#round();
      if (seated) [deadline, pause] = [performance.now() + this.#reconnect, firstPause];
      if (this.#stopped || !resumable(cause) || performance.now() >= deadline) return this.#stopped ?? cause;
      if (seated) notify(this.#options.onEvent, { kind: "dropped", cause });
      await this.#wait((pause * (1 + Math.random())) / 2); // so that clients that were cut off together come back apart
    }
  }

  /** Tries each dialer, until one has had a seat or the server's final word. */
  async #round(): Promise<Outcome> {
    const failures: CloseError[] = [];
    let unsupported: CloseError | undefined;
    for (const dial of this.#options.dialers) {
      let outcome = await this.#try(dial);
      if (outcome.cause.reason === "no seat" && !outcome.seated) {
        this.#secret = undefined;
        outcome = await this.#try(dial);
      }
      const { cause, seated } = outcome;
      if (!seated && cause.reason === "unsupported")
        unsupported = cause; // another carrier's packets may be large enough
      else if (!seated && resumable(cause)) failures.push(cause);
      else return outcome;
    }
    if (unsupported && (failures.length === 0 || !this.#secret)) return { cause: unsupported, seated: false };
    return { cause: failures.length === 1 ? failures[0] : lost(new AggregateError(failures)), seated: false };
  }

  /** Makes one connection, and returns when that has ended. */
  async #try(dial: Dialer): Promise<Outcome> {
    try {
      const hello = this.#stopped ? undefined : await this.#hello();
      return hello && !this.#stopped
        ? await this.#connect(dial, hello)
        : { cause: this.#stopped ?? lost(new Error("the token took too long")), seated: false };
    } catch (error) {
      return { cause: lost(error), seated: false };
    }
  }

  async #hello(): Promise<Uint8Array | undefined> {
    if (this.#secret) {
      const n = ++this.#attempt;
      return Uint8Array.of(Frame.Resume, frameVersion, n >> 24, n >> 16, n >> 8, n, ...this.#secret);
    }
    const text = await this.#wait(this.#timeouts.handshakeTimeout, Promise.resolve(this.#options.token?.() ?? ""));
    if (text === undefined) return undefined;
    const token = new TextEncoder().encode(text);
    if (token.length > maxToken) throw new EarshotError("usage", `a token of ${token.length} bytes, where the most is ${maxToken}`);
    return Uint8Array.of(Frame.Join, frameVersion, 1 << (format - 1), ...token);
  }

  #connect(dial: Dialer, hello: Uint8Array): Promise<Outcome> {
    return new Promise((resolve) => {
      const link: Link = new Link(dial, {
        ...this.#timeouts,
        hello,
        welcomed: (secret) => {
          const kind = this.#secret ? "resumed" : "joined";
          this.#secret = secret;
          this.#seated = link;
          if (kind === "joined") {
            this.#attempt = 0;
            this.#replica.reset();
          }
          notify(this.#options.onEvent, { kind, carrier: link.carrier.name });
        },
        received: (packet) => {
          this.#apply(link, packet);
        },
        ended: (cause) => {
          resolve({ cause, seated: this.#seated === link });
          this.#seated = undefined;
        },
      });
      this.#interrupt = link.end.bind(link);
    });
  }

  #apply(link: Link, packet: Uint8Array): void {
    try {
      this.#replica.apply(packet, link.heardAt);
    } catch (error) {
      // A replica at its limit recovers once the server resends, which it does not on a reliable carrier.
      const passing = error instanceof EarshotError && error.code === "limit" && !link.carrier.reliable;
      if (!passing) this.#stop(new CloseError("protocol", "the client could not apply a packet", false, error));
    }
  }
}
