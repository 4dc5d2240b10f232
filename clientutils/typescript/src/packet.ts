// Reads all of a packet after its header, and stores none of it.

import { beyond, generations, len, maxIndex, Reader } from "./bits.js";
import type { Part } from "./channel.js";
import { malformed } from "./errors.js";
import { type InputStatus, readInputStatus } from "./inputs.js";
import { type Catalog, type Collections, controlled, followed, type Layout, near, owned, shows, type State, subscribed } from "./layout.js";
import { readDifference, readTiming } from "./motion.js";
import type { Session } from "./session.js";
import { footprintOf, readEdits, readLanes, readValue, sameCollections, shown } from "./state.js";
import type { Store } from "./store.js";
import { type Position, tickLimit } from "./stream.js";
import { type Sample, Track } from "./track.js";
import type { Crowd, Departure, Key } from "./types.js";

export const maxPacket = 65535;
const maxUnreliable = 256;
const maxHistory = 2047;

/** One entity's part of a packet. Its track has no samples if the entity is new. */
export interface Update {
  readonly track: Track;
  readonly sample: Sample;
  /** Only a whole entity has these. */
  readonly ties?: { readonly claim: number; readonly parent: Key };
  /** Only a departure has this. It waits until so many reliable events have been taken. */
  readonly farewell?: { readonly why: Departure; readonly events: number };
}

export interface GameEvent {
  readonly kind: number;
  readonly tick: number;
  readonly state: State;
}

export class Packet {
  status: InputStatus | undefined;
  readonly updates: Update[] = [];
  synced = false;
  readonly events: GameEvent[] = [];
  crowds: Crowd[] | undefined;
  part: Part | undefined;

  constructor(
    readonly position: Position,
    readonly session: Session,
    readonly store: Store,
    /** Counts the packets that have been parsed. */
    readonly number: number,
  ) {}

  readNumbered(r: Reader): void {
    this.status = readInputStatus(r);
    this.#readDifferences(r);
    this.#readKeyed(r);
    this.synced = r.flag();
    if (!r.flag()) return;
    while (r.flag()) this.#readEvent(r);
    if (r.flag()) this.crowds = readCrowds(r, this.session.match?.catalog);
    this.readFurther(r);
  }

  readFurther(r: Reader): void {
    this.part = this.session.channel.read(r);
    while (r.flag()) r.skip(r.count(4, 8 * maxPacket)); // extensions
  }

  #readDifferences(r: Reader): void {
    const { tracks } = this.store;
    let next = 0;
    for (let n = r.count(4, tracks.length); n > 0; n--) {
      const id = r.count(0, 2 * tracks.length + 1);
      for (let gap = id >> 1; gap >= 0; next++) {
        if (next === tracks.length) malformed("it updates an entity that is not held");
        if (tracks[next].presentAt(this.position.base)) gap--;
      }
      const track = tracks[next - 1];
      r.spend(4 * track.layout.words);
      const sample = readDifference(r, track, this.position, (id & 1) === 1);
      this.#readCollections(r, track, sample);
      this.#add({ track, sample });
    }
  }

  #add(update: Update): void {
    update.track.named = this.number;
    this.updates.push(update);
  }

  #readKeyed(r: Reader): void {
    let index = 0;
    let last = 0;
    for (let n = r.count(0, r.remaining); n > 0; n--) {
      index += r.count(4, maxIndex - index);
      const key = index * generations + r.count(0, generations - 1);
      const track = this.store.find(key);
      if (key <= last || track?.named === this.number) malformed("it names an entity twice or out of order");
      last = key;
      if (r.flag()) this.#readFarewell(r, key, track);
      else this.#add(this.#readWhole(r, key, track));
    }
  }

  #readWhole(r: Reader, key: Key, known: Track | undefined): Update {
    const { match } = this.session;
    const kinds = match?.catalog.kinds ?? [];
    const kind = r.bits(len(Math.max(kinds.length - 1, 0)));
    const layout = kinds.at(kind) ?? malformed("an entity is of an unknown kind");
    const track = known ?? new Track(key, layout, match?.kinds[kind]);
    if (track.layout !== layout) malformed("an entity is of the wrong kind");

    let shape = r.flag() ? r.bits(5 + layout.refs.length) : near;
    if ((shape & (near | subscribed)) === 0) malformed("an entity is in view for no reason");
    const timing = { hold: 0, jump: 0 };
    readTiming(r, timing);
    if (shape & subscribed && r.flag()) shape |= controlled;
    const ordinal = shape & owned ? r.count(0, 255) : 0;
    const ties = { claim: ordinal && 256 * r.bits(16) + ordinal, parent: r.flag() ? r.key() : 0 };

    r.spend(4 * layout.words);
    const sample = Object.assign(track.draft(this.position, readLanes(r, layout, shape), shape), timing);
    this.#readCollections(r, track, sample);
    return { track, sample, ties };
  }

  #readFarewell(r: Reader, key: Key, track: Track | undefined): void {
    const why = r.flag() ? "destroyed" : "out of view";
    const age = r.count(0, maxHistory);
    const taken = this.session.eventsTaken;
    const events = r.flag() ? taken + beyond(r.serial(), taken) : 0;
    const final = r.flag() ? this.#readWhole(r, key, track).sample : undefined;
    if (!track?.entered) return; // it never arrived, or has left already

    const { newest } = track;
    const sample = final ?? track.draft(this.position, newest, newest.shape);
    const reasons = near | subscribed | followed;
    sample.shape = (newest.shape & reasons) | (sample.shape & ~reasons);
    sample.behind = (final ?? newest).behind;
    sample.tick = Math.max(newest.tick, this.position.tick - age);
    sample.gone = true;
    this.#add({ track, sample, farewell: { why, events } });
  }

  /** Reads the source of a sample's collections. */
  #readCollections(r: Reader, track: Track, sample: Sample): void {
    const { layout } = track;
    const { shape } = sample;
    if (layout.collections.length === 0 || !layout.collections.some((f) => shows(shape, f))) return;
    const { base } = this.position;
    const empty = layout.blank.collections;
    const newest = track.entered ? track.newest.collections : empty;
    let collections = track.presentAt(base) ? track.samples[track.upTo(base)].collections : empty;
    if (r.flag()) {
      sample.behind = r.flag();
      if (r.flag()) {
        collections = readTransfer(this.session.slots[r.bits(4)], layout, shape, collections);
        r.spend(footprintOf(collections));
      } else if (sample.behind) {
        collections = newest;
      }
      if (!sample.behind) collections = readEdits(r, layout, shape, collections);
    }
    collections = shown(layout, shape, collections);
    // The server repeats a change until it is acknowledged. Keep what the game has been handed.
    sample.collections = sameCollections(collections, newest) ? newest : collections;
  }

  #readEvent(r: Reader): void {
    const kind = r.count(0, 255);
    const age = r.count(0, tickLimit);
    const layout = this.session.match?.catalog.events.at(kind);
    if (!layout || layout.reliable || age >= this.position.tick || this.events.length === maxUnreliable) {
      malformed("an unreliable event is out of place");
    }
    this.events.push({ kind, tick: this.position.tick - age, state: readValue(r, layout) });
  }
}

function readTransfer(message: Uint8Array | undefined, l: Layout, shape: number, base: Collections): Collections {
  const r = new Reader(message ?? malformed("it names an empty slot"));
  r.skip(4);
  const collections = readEdits(r, l, shape, r.flag() ? l.blank.collections : base);
  r.finish();
  return collections;
}

function readCrowds(r: Reader, catalog: Catalog | undefined): Crowd[] {
  const [x, z] = [1, 3].map((axis) => {
    const fields = catalog?.kinds.flatMap((l) => l.fields.filter((f) => f.axis === axis)) ?? [];
    const lo = Math.min(...fields.map((f) => f.lo));
    const hi = Math.max(...fields.map((f) => f.hi));
    return (code: number) => (lo <= hi ? Math.fround(lo + ((hi - lo) * code) / 65535) : 0);
  });
  return Array.from({ length: r.bits(8) }, () => ({ x: x(r.bits(16)), z: z(r.bits(16)), count: r.count(0, maxIndex) + 1 }));
}
