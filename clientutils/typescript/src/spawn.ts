import type { Binding } from "./binding.js";
import { towards } from "./blend.js";
import type { Live } from "./core.js";
import { decode } from "./decode.js";
import type { Track } from "./track.js";
import type { Fields, Key } from "./types.js";

/** The share of its speed that a spawn gives up while it falls back into the past that the replica draws. */
const slowdown = 0.5;
/** The fewest ticks over which the server's entity takes over. */
const leastHandover = 4;

export interface SpawnRules {
  readonly binding: Binding;
  readonly move: ((state: Fields) => void) | undefined;
  /** The most moves at once. */
  readonly maxMoves: number;
}

/**
 * An entity that the client made ahead of the server. Until the server's arrives, a ghost is drawn
 * at the pace of the inputs. The handover then slows time for it until its lead over the replica's
 * instant is used up, and meanwhile blends the ghost into the server's entity of the same age.
 */
export class Spawn {
  /** In ticks, as drawn. It never falls. */
  #age = 0;
  /** The ghost's moves, and its states before and after the last. */
  #moves = 0;
  #from: Fields;
  #to: Fields;
  /** The server's tick at age 0, the lead in ticks at the start of the handover, and its progress from 0 to 1. */
  #born = 0;
  #lead = 0;
  #progress = 0;
  /** The furthest tick to which it has been extrapolated. */
  #reached = 0;

  /** `after` is the newest packet when it was made. */
  constructor(
    readonly rules: SpawnRules,
    readonly provisional: Key,
    readonly input: number,
    readonly claim: number,
    readonly after: number,
    value: Fields,
  ) {
    this.#from = this.#to = value;
  }

  /** Ages one that waits for the server. */
  wait(ticks: number, latestInput: number): void {
    const inputs = latestInput - this.input;
    this.#age = Math.min(Math.max(this.#age + ticks, inputs - 1), inputs);
  }

  /** Begins the handover. The server runs about one input a tick, and the blend takes up what that is out by. */
  match({ newest, clock }: Live, run: number): void {
    this.#born = newest.tick - Math.max(run - this.input, 0);
    this.#lead = this.#born + this.#age - clock.tick;
  }

  handOver(ticks: number): void {
    this.#progress = Math.min(1, this.#progress + ticks / Math.max(Math.abs(this.#lead) / slowdown, leastHandover));
  }

  #moved(value: Fields): Fields {
    const next = { ...value };
    this.rules.move?.(next);
    return next;
  }

  /** Returns the client's own idea of it. */
  ghost(): Fields {
    const age = Math.min(this.#age, this.#moves + this.rules.maxMoves);
    for (; this.#moves < age; this.#moves++) [this.#from, this.#to] = [this.#to, this.#moved(this.#to)];
    return towards(this.rules.binding, this.#from, this.#to, age - (this.#moves - 1));
  }

  /** Draws one that has been matched. */
  draw(track: Track, { newest, clock }: Live): Fields | undefined {
    const { binding } = this.rules;
    const last = track.newest;
    const tick = Math.max(this.#born + this.#age, clock.tick + this.#lead * (1 - this.#progress));
    this.#age = tick - this.#born;
    const beyond = tick - last.tick;
    const handing = this.#progress < 1;
    if (last.gone && beyond > 0) return undefined; // it may have been drawn past its end already
    const runsOn = beyond > 0 && (handing || last.seq === newest.seq);
    if (!runsOn && !handing && !track.drawnAt(tick, clock.seq)) return undefined;
    if (runsOn) this.#reached = tick;
    // While packets come without it, as when its departure was lost, it waits where it is.
    const waits = beyond > 0 && this.#reached > last.tick && beyond < newest.history;
    const value =
      runsOn || waits
        ? this.#extrapolate(decode(binding, last, last.shape), this.#reached - last.tick)
        : track.draw(binding, tick, clock.seq);
    return handing ? towards(binding, this.ghost(), value, this.#progress) : value;
  }

  #extrapolate(value: Fields, beyond: number): Fields {
    let ticks = Math.min(beyond, this.rules.maxMoves);
    for (; ticks > 1; ticks--) value = this.#moved(value);
    return towards(this.rules.binding, value, this.#moved(value), ticks);
  }
}
