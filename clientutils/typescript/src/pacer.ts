import type { Greeting } from "./stream.js";

const { max, min, trunc } = Math;

const second = 1e9;
/** About what a packet holds besides its news, in bits. */
const usualFrame = 56;

function wholeBytes(bits: number): number {
  return 8 * Math.floor(bits / 8);
}

/**
 * Keeps what a client sends within a budget of bits a second. A log of the last second is the
 * guarantee, and credit that accrues with time spreads the bits evenly. Times are in nanoseconds.
 */
export class Pacer {
  /** The sum of the frames. For a game that has none, each acknowledgement is a tick. */
  #now = 0;
  #hasFrames = false;
  #last: number | undefined;
  #credit = 0;
  /** The size of a packet that is waiting for credit. */
  #saving = 0;
  readonly #log: { readonly at: number; bits: number }[] = [];
  #logged = 0;

  constructor(
    readonly budget: number,
    readonly greeting: Greeting,
  ) {}

  advance(dt: number): void {
    this.#now += min(max(dt, 0), 3600 * second);
    this.#hasFrames = true;
  }

  /** Returns the bits of the largest packet that may go now, which may be negative. */
  accrue(): number {
    const { budget, greeting } = this;
    if (!this.#hasFrames) this.#now += greeting.interval;
    while (this.#log.length > 0 && this.#now - this.#log[0].at > second) this.#logged -= this.#log.shift()?.bits ?? 0;
    const period = trunc(second / (second / greeting.interval));
    const elapsed = this.#last === undefined ? period : min(this.#now - this.#last, second);
    this.#last = this.#now;

    // A second, with both its ends, holds one packet more than it holds periods.
    const shareOf = (time: number): number => trunc((budget * time) / (second + period));
    // Under a small budget, save for packets that are worth their headers.
    const worthwhile = wholeBytes(min(4 * usualFrame, max(budget / 8, 2 * usualFrame), budget, 8 * greeting.limit));
    const least = worthwhile > shareOf(period) ? worthwhile : 0;
    const share = shareOf(elapsed);
    const most = max(share + max(trunc(share / 2), this.#saving, least), this.#credit);
    this.#credit = min(this.#credit + max(share, 1), most);
    return wholeBytes(min(this.#credit, budget - this.#logged, least === 0 ? Infinity : max(least, this.#saving), 8 * greeting.limit));
  }

  /** Records a packet. Credit then builds up until it covers `saveFor` bits. */
  spend(bits: number, saveFor: number): void {
    this.#credit = max(this.#credit - bits, 0);
    this.#saving = wholeBytes(saveFor + 7);
    this.#logged += bits;
    const last = this.#log.at(-1);
    if (last?.at === this.#now) last.bits += bits;
    else this.#log.push({ at: this.#now, bits });
  }
}
