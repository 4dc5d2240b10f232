// Follows the server's time, and picks the tick to draw. Durations are in nanoseconds.

import { type Position, tickLimit } from "./stream.js";

const { abs, floor, fround, max, min } = Math;

const ms = 1e6;
/** Bounds the delay that follows the link. Packets that are sent far apart raise it, as far as `maxSparseDelay`. */
const maxRenderDelay = 250 * ms;
const maxSparseDelay = 1000 * ms;
/** How far the drawn tick runs past the newest packet. */
const maxOverrun = 1000 * ms;
/** The share of a frame by which the drawn time may gain or lose, to close an error. */
const maxSlew = 0.1;
/** An error that would take too long to slew away. */
const snapBeyond = 250 * ms;
/** Over about how long errors are averaged. */
const driftMemory = 333_333_333;
const paceWindow = 400 * ms;
/** The least pace that is left to slewing. */
const fullPace = 0.97;

function clamp(v: number, lo: number, hi: number): number {
  return min(max(v, lo), hi);
}

/** Estimates the tick that a packet arriving now should carry. It runs on frame time, at the server's pace. */
class ServerTime {
  /** What `now` should still gain. */
  drift = 0;
  newest: number;
  /** The last packet was far behind, and was ignored. */
  #doubted = false;
  /** Ticks run in the time of one, by a server that cannot keep up. */
  #pace = 1;
  #windowStart: number;
  #elapsed = 0;
  #rates = [1, 1, 1];

  constructor(
    public now: number,
    readonly interval: number,
  ) {
    this.newest = this.#windowStart = now;
  }

  run(frame: number): void {
    this.now += frame * this.#pace;
    this.#elapsed += frame;
  }

  /** Notes the tick of a newer packet that arrives now, and returns how many ticks late it is. */
  observe(tick: number): number {
    const gap = tick - this.newest;
    const off = tick - this.now;
    const doubted = this.#doubted;
    this.newest = tick;
    this.#doubted = false;
    if (this.#elapsed >= paceWindow / this.interval) this.#measurePace(tick);
    if (abs(off) <= max(snapBeyond / this.interval, 4)) {
      this.drift += (off - this.drift) * clamp(gap / (driftMemory / this.interval), 0.1, 0.5);
    } else if (off < 0 && !doubted) {
      this.#doubted = true; // one packet may just have been held up
    } else {
      this.now = tick;
      this.drift = 0;
      return 0;
    }
    return max(-off, 0);
  }

  /** It takes three slow windows in a row to tell a slow server from a freeze, or from jitter. */
  #measurePace(tick: number): void {
    this.#rates = [this.#rates[1], this.#rates[2], (tick - this.#windowStart) / this.#elapsed];
    this.#windowStart = tick;
    this.#elapsed = 0;
    const [, median, fastest] = this.#rates.toSorted((a, b) => a - b);
    if (median >= fullPace) this.#pace = 1;
    else if (this.#pace < 1 || fastest < fullPace) this.#pace = median;
  }

  /** Closes the error by at most `allowance`, and returns what `now` gained. */
  slew(allowance: number): number {
    const gain = clamp(this.drift, -allowance, allowance);
    this.now += gain;
    this.drift -= gain;
    return gain;
  }
}

const maxGap = 32;
/** The share of gaps that may outlast the render delay. */
const uncovered = fround(0.02);
/** Over about how many packets the gaps, and the spacing, are averaged. */
const gapMemory = 64;
const spacingMemory = 4;

/** Finds how many ticks pass between an entity's updates. */
class GapMeter {
  /** A gap that few exceed. */
  usual = 0;
  /** The ticks between packets, while entities keep changing. */
  spacing = 0;
  /** By the gap less one: the count in this packet, and the share in recent ones. */
  readonly #counted = new Uint32Array(maxGap);
  readonly #shares = new Float32Array(maxGap);
  #least = Infinity;

  count(ticks: number): void {
    if (ticks <= maxGap) this.#counted[ticks - 1]++;
    if (ticks < this.#least) this.#least = ticks;
  }

  endPacket(spacing: number): void {
    if (this.#least < Infinity) this.spacing += (min(spacing, this.#least) - this.spacing) / spacingMemory;
    const updates = this.#counted.reduce((sum, n) => sum + n);
    this.usual = 1;
    this.#least = Infinity;
    for (let i = maxGap - 1, longer = 0; i >= 0; i--) {
      if (updates > 0) this.#shares[i] += fround(fround(fround(this.#counted[i] / updates) - this.#shares[i]) / gapMemory);
      longer = fround(longer + this.#shares[i]);
      if (longer > uncovered) this.usual = max(this.usual, i + 1);
    }
    this.#counted.fill(0);
  }
}

/** The clock of one stream. Until it is first advanced, it stands at the newest packet. */
export class Clock {
  /** The fractional tick to draw, which never goes back once the clock runs, and the newest packet when that was fixed. */
  tick = 0;
  seq = 0;
  /** The render delay, in ticks. */
  behind = 0;
  #newest: Position;
  #server: ServerTime | undefined;
  readonly #gaps = new GapMeter();
  /** The mean lateness of packets, if any has been timed, and its mean deviation. */
  #lateness: number | undefined;
  #jitter = 0;

  /** With a `fixedDelay` of 0 the delay follows the link. */
  constructor(
    first: Position,
    readonly fixedDelay: number,
  ) {
    this.#newest = first;
  }

  /** The tick that a packet arriving now should carry. */
  get serverTick(): number {
    return this.#server ? floor(clamp(this.#server.now + this.#server.drift, 0, tickLimit)) : this.#newest.tick;
  }

  /** Notes an update that follows one from so many ticks before. */
  countGap(ticks: number): void {
    if (this.#server) this.#gaps.count(ticks);
  }

  /** Notes a packet, after the gaps of its updates. */
  observe(p: Position): void {
    if (this.#server) this.#gaps.endPacket((p.tick - this.#newest.tick) / (p.seq - this.#newest.seq));
    else ({ tick: this.tick, seq: this.seq } = p);
    this.#newest = p;
  }

  advance(dt: number): void {
    const p = this.#newest;
    if (!this.#server) {
      this.#server = new ServerTime(p.tick, p.interval);
      this.behind = this.fixedDelay / p.interval || 3;
      this.tick = 0;
    } else if (dt > 0) {
      this.#runFrame(this.#server, dt / p.interval);
    }
    const tick = min(this.#server.now - this.behind, p.tick + maxOverrun / p.interval, tickLimit);
    this.tick = max(floor(tick * 256) / 256, this.tick);
    this.seq = p.seq;
  }

  /** Times only the newest of a frame's packets, as if it came in the frame's last tick. The others may have waited for the frame. */
  #runFrame(server: ServerTime, frame: number): void {
    const { tick, interval } = this.#newest;
    const afterArrival = min(frame, 1);
    server.run(frame - afterArrival);
    if (tick > server.newest) {
      const late = floor(min(server.observe(tick), maxRenderDelay / interval) * interval);
      this.#lateness ??= late;
      this.#jitter += (abs(late - this.#lateness) - this.#jitter) * 0.1;
      this.#lateness += (late - this.#lateness) * 0.1;
    }
    server.run(afterArrival);

    // The server's time and the delay share one allowance, which bounds the drawn speed.
    const allowance = frame * maxSlew;
    const gain = server.slew(allowance);
    if (this.fixedDelay !== 0 || this.#lateness === undefined) return;
    const { usual, spacing } = this.#gaps;
    const need = max(usual, spacing) + (Math.round(this.#lateness) + 2 * Math.round(this.#jitter)) / interval;
    const limit = clamp(1.5 * spacing, maxRenderDelay / interval, maxSparseDelay / interval);
    this.behind += clamp(max(min(need, limit), 2) - this.behind, gain - allowance, gain + allowance);
  }
}
