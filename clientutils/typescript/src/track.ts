import type { Binding } from "./binding.js";
import { decode, decodeBetween } from "./decode.js";
import type { Collections, Layout, State } from "./layout.js";
import { stateBytes } from "./state.js";
import { packetWindow, type Position } from "./stream.js";
import type { Fields, Key } from "./types.js";

/** What one packet said about an entity. */
export class Sample implements State {
  seq = 0;
  tick = 0;
  shape = 0;
  /** It stood still until this many ticks ago, or 0. */
  hold = 0;
  /** It was teleported this many ticks ago, counting its own as 1, or 0. */
  jump = 0;
  behind = false;
  /** It is a departure, and the rest describes the entity's last tick. */
  gone = false;
  readonly codes: number[];
  texts: readonly string[];
  collections: Collections;

  constructor(state: State) {
    this.codes = state.codes.slice();
    this.texts = state.texts;
    this.collections = state.collections;
  }

  jumpedWithin(ticks: number): boolean {
    return this.jump !== 0 && this.jump <= ticks;
  }
}

/** Bounds the memory of a track less its collections, in bytes. */
export function trackBytes(l: Layout, history: number): number {
  return (Math.max(packetWindow, history) + 1) * (stateBytes + 4 * l.words + 4 * l.lanes.length);
}

/** One entity's recent samples, as baselines and for drawing. It lingers after a departure. */
export class Track {
  /** At least one once it is stored. Their seqs rise, and their ticks never fall. */
  readonly samples: Sample[] = [];
  /** The packet that began its present stay, or 0 once one has ended it. */
  entered = 0;
  /** The game has been told that it has entered, and not that it has left. */
  held = false;
  /** The entity that the game must be told of first, or 0. */
  parent: Key = 0;
  /** Which predicted spawn it is: the low bits of an input's number × 256 + an ordinal, or 0. */
  claim = 0;
  /** The last packets, in a count of all that were parsed, that named it and that changed it. */
  named = 0;
  changed = 0;
  /** About the bytes in its collections. */
  collectionBytes = 0;
  #pruned = false;
  #spare: Sample | undefined;

  constructor(
    readonly key: Key,
    readonly layout: Layout,
    /** None if the game lacks its kind. */
    readonly binding: Binding | undefined,
  ) {}

  get newest(): Sample {
    return this.samples[this.samples.length - 1];
  }

  /** Returns the place of the last sample from the packet `seq` or an earlier one, or −1. */
  upTo(seq: number): number {
    const { samples } = this;
    let i = samples.length - 1;
    while (i >= 0 && samples[i].seq > seq) i--;
    return i;
  }

  presentAt(seq: number): boolean {
    if (this.entered !== 0 && this.entered <= seq) return true;
    const i = this.upTo(seq);
    return i >= 0 && !this.samples[i].gone;
  }

  /** Reports whether both the server and the game know that the entity has left. */
  spent(base: number): boolean {
    return this.entered === 0 && !this.held && this.newest.seq <= base;
  }

  /** Returns a sample for the packet at `p` with a copy of a state, which is not yet the track's. */
  draft(p: Position, state: State, shape: number): Sample {
    const s = this.#spare ?? new Sample(state);
    for (let i = 0; i < s.codes.length; i++) s.codes[i] = state.codes[i];
    s.texts = state.texts;
    s.collections = state.collections;
    s.seq = p.seq;
    s.tick = p.tick;
    s.shape = shape;
    s.hold = s.jump = 0;
    s.behind = s.gone = false;
    return s;
  }

  /** Adds a sample, and drops those that no packet or picture can need again. */
  push(p: Position, sample: Sample): void {
    const { samples } = this;
    this.#spare = undefined;
    while (samples.length > 1 && samples[1].seq <= p.base && samples[1].tick + p.history <= p.tick) {
      this.collectionBytes -= unshared(samples[0], samples[1]);
      this.#spare = samples.shift();
      this.#pruned = true;
    }
    this.collectionBytes += unshared(sample, samples.at(-1));
    samples.push(sample);
  }

  /** Returns the place of the last sample, up to the one at `last`, that is no later than a tick; or 0. */
  #before(tick: number, last: number): number {
    while (last > 0 && this.samples[last].tick > tick) last--;
    return last;
  }

  /** Reports whether the entity is drawn at a tick, by the packets up to `seq`. */
  drawnAt(tick: number, seq: number): boolean {
    const last = this.upTo(seq);
    if (last < 0 || this.parent !== 0) return false;
    const s = this.samples[this.#before(tick, last)];
    return s.tick > tick ? this.#pruned : !s.gone || tick < s.tick + 1;
  }

  /** Returns how it is drawn then, or if it is not, its nearest sample. */
  draw(b: Binding, tick: number, seq: number): Fields {
    const last = Math.max(this.upTo(seq), 0);
    const i = this.#before(tick, last);
    const from = this.samples[i];
    if (i === last || from.gone || from.tick > tick) return decode(b, from, from.shape);
    const to = this.samples[i + 1];
    const t = progress(from.tick, to, tick);
    return t <= 0 ? decode(b, from, from.shape) : t >= 1 ? decode(b, to, to.shape) : decodeBetween(b, from, to, t);
  }
}

function progress(from: number, to: Sample, tick: number): number {
  if (to.jumpedWithin(to.tick - from)) return tick < to.tick + 1 - to.jump ? 0 : 1;
  const gap = Math.min(to.tick - from, to.hold || Infinity);
  return Math.fround((tick - (to.tick - gap)) / gap);
}

/** Returns the bytes of a sample's collections that its neighbour does not also have. */
function unshared({ collections }: Sample, neighbour: Sample | undefined): number {
  let bytes = 0;
  if (collections !== neighbour?.collections) {
    for (let i = 0; i < collections.length; i++) {
      if (collections[i] !== neighbour?.collections[i]) bytes += collections[i]?.footprint ?? 0;
    }
  }
  return bytes;
}
