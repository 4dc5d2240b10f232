import type { Reader, Writer } from "./bits.js";
import { allFields, type Layout, type State } from "./layout.js";
import { sameState, writeLanes } from "./state.js";
import type { Position } from "./stream.js";

/** The most inputs in one acknowledgement. */
const maxInputs = 32;
/** How many ticks earlier than need be inputs may be stamped before the stamps are pulled back. */
const stampSlack = 2;

export interface InputStatus {
  /** The low 16 bits of the last input run. */
  readonly run: number;
  readonly backlog: number;
  readonly lead: number;
}

export function readInputStatus(r: Reader): InputStatus | undefined {
  return r.flag() ? { run: r.bits(16), backlog: r.count(2, 255), lead: r.count(2, 16379) } : undefined;
}

interface Stamps {
  readonly stamp: number;
  readonly ahead: number;
  readonly saw: number;
  readonly packet: number;
}

/** Numbers and stamps the inputs, and repeats them until they are confirmed. run ≤ received ≤ last. */
export class Inputs {
  last = 0;
  /** The last whose effect is in the newest packet's world. */
  run = 0;
  #received = 0;
  #lead = 0;
  #stamp = 0;
  /** The newest of those after `#received`. */
  #unconfirmed: (Stamps & { readonly state: State })[] = [];

  /** Gives up on every input so far. The numbers run on. */
  reset(): void {
    this.run = this.#received = this.last;
    this.#lead = this.#stamp = 0;
    this.#unconfirmed = [];
  }

  /** Returns the input's number. `clock` is the tick that a packet arriving now should carry. */
  push(state: State, clock: number, drawn: number, packet: number): number {
    const want = clock + this.#lead;
    const next = this.#stamp + 1;
    if (next < want || next > want + 64) this.#stamp = want;
    else if (next <= want + stampSlack) this.#stamp = next;
    this.#unconfirmed.push({ state, stamp: this.#stamp, ahead: this.#stamp - clock, saw: Math.floor(256 * drawn), packet });
    this.#keepNewest(maxInputs);
    return ++this.last;
  }

  #keepNewest(n: number): void {
    this.#unconfirmed.splice(0, this.#unconfirmed.length - n);
  }

  confirm({ run, backlog, lead }: InputStatus): void {
    const behind = (this.last - run) & 0xffff;
    if (behind > this.last || backlog > behind) return; // it is about an earlier replica's, or those of long ago
    this.run = Math.max(this.run, this.last - behind);
    this.#received = Math.max(this.#received, this.last - behind + backlog);
    this.#lead = lead;
    this.#keepNewest(this.last - this.#received);
  }

  /** Writes the newest unconfirmed inputs that keep the packet within `limit` bits. */
  write(w: Writer, l: Layout | undefined, p: Position, limit: number): void {
    const start = w.length;
    for (let count = this.#unconfirmed.length; l && count > 0; count >>= 1) {
      w.count(count, 0);
      w.count(this.last - count, 12);
      let previous: Stamps & { state?: State } = { stamp: p.tick, ahead: 0, saw: 256 * p.tick, packet: p.seq };
      for (const input of this.#unconfirmed.slice(-count)) {
        w.signedCount(input.stamp - previous.stamp - 1, 0);
        w.signedCount(input.ahead - previous.ahead, 0);
        w.signedCount(input.saw - previous.saw - 256, 7);
        w.signedCount(input.packet - previous.packet - 1, 0);
        if (!previous.state || !w.flag(sameState(input.state, previous.state))) writeLanes(w, l, input.state, allFields);
        previous = input;
      }
      if (w.length <= limit) return;
      w.length = start;
    }
    w.count(0, 0);
  }
}
