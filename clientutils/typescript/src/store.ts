import type { Clock } from "./clock.js";
import { EarshotError } from "./errors.js";
import { followed, shows } from "./layout.js";
import type { Packet, Update } from "./packet.js";
import { sameState, target } from "./state.js";
import { type Track, trackBytes } from "./track.js";
import type { Departure, Key } from "./types.js";

/** The most bytes that one stream's entities may take. */
const maxMemory = 2 ** 30;
/** How many levels of a family one packet lets in, when children have lower keys than their parents. */
const maxGenerations = 64;

/** An entry or a change to tell the game of. */
export interface News {
  readonly track: Track;
  readonly what: "enter" | "change";
}

/** A departure that the game has yet to be told of. */
interface Leaving {
  readonly why: Departure;
  readonly events: number;
}

/** The entities of one stream. */
export class Store {
  /** Every track, held or lingering, in order of key. */
  tracks: Track[] = [];
  /** A held entity, or 0. */
  followed: Key = 0;
  /** How many are held. */
  size = 0;
  /** In the order in which they arrived. */
  readonly leaving = new Map<Track, Leaving>();
  readonly #byKey = new Map<Key, Track>();
  /** Those that wait for a parent, in the order in which they began to. */
  readonly #orphans = new Set<Track>();
  #lingering = 0;
  #memory = 0;

  constructor(
    readonly entityLimit: number,
    readonly history: number,
  ) {}

  find(key: Key): Track | undefined {
    return this.#byKey.get(key);
  }

  readonly holds = (key: Key): boolean => this.find(key)?.held === true;

  /** Returns the test for a drawn entity's Refs. They may name one that has left and is still drawn, so that a rider stays on its cart. */
  showsAt(tick: number, seq: number): (key: Key) => boolean {
    return (key) => {
      const track = this.find(key);
      return track?.binding !== undefined && (track.held || track.drawnAt(tick, seq));
    };
  }

  /**
   * Refuses a packet that would leave too many entities present, or twice as many tracks, or
   * too much memory. `decoded` is how much the packet has asked for.
   */
  checkLimits(packet: Packet, decoded: number): void {
    const { entityLimit: limit, tracks } = this;
    let fresh = 0;
    let memory = this.#memory + decoded;
    for (const { track } of packet.updates) {
      if (track.samples.length > 0) continue;
      fresh++;
      memory += trackBytes(track.layout, this.history);
    }
    if (tracks.length + fresh > limit) {
      const present =
        tracks.filter((t) => t.entered && t.named !== packet.number).length + packet.updates.filter((u) => !u.farewell).length;
      const kept = fresh + tracks.filter((t) => !t.spent(packet.position.base) || t.named === packet.number).length;
      if (present > limit || kept > 2 * limit) throw new EarshotError("limit", `over ${limit} entities on a replica`);
    }
    if (memory > maxMemory) throw new EarshotError("limit", `over ${maxMemory} bytes of entities on a replica`);
  }

  /** Stores a packet's updates, and returns what to tell the game, in order. */
  commit(packet: Packet, clock: Clock): News[] {
    const news: News[] = [];
    const known = this.tracks.length;
    const held = this.size;
    for (const update of packet.updates) {
      const { track, sample, farewell } = update;
      if (farewell) {
        track.entered = 0;
        this.#orphans.delete(track); // it keeps its parent, and so is never drawn
        this.#lingering++;
        if (track.held) this.leaving.set(track, farewell);
      } else {
        this.#update(packet, update, news, clock);
      }
      this.#memory -= track.collectionBytes;
      track.push(packet.position, sample);
      this.#memory += track.collectionBytes;
    }
    if (this.tracks.length > known) this.tracks.sort((a, b) => a.key - b.key);
    if (this.#orphans.size > 0) this.#adoptOrphans(packet, news);
    if (this.size > held) this.#addReferrers(packet, news);
    return news;
  }

  #update(packet: Packet, { track, sample, ties }: Update, news: News[], clock: Clock): void {
    if (track.samples.length === 0) {
      this.tracks.push(track);
      this.#byKey.set(track.key, track);
      this.#memory += trackBytes(track.layout, this.history);
    } else if (track.entered === 0) {
      track.parent = 0;
      this.#lingering--;
      this.leaving.delete(track);
    }
    if (ties) {
      track.claim = ties.claim;
      if (!track.held) track.parent = ties.parent;
      if (track.parent !== 0) this.#orphans.add(track);
    }
    if (track.held) {
      const last = track.newest;
      if (last.shape !== sample.shape || last.behind !== sample.behind || !sameState(last, sample)) {
        track.changed = packet.number;
        news.push({ track, what: "change" });
        clock.countGap(Math.min(sample.tick - last.tick, sample.hold || Infinity));
      }
    } else if (track.parent === 0) {
      this.#enter(packet, track, news);
    }
    track.entered ||= sample.seq;
    if (sample.shape & followed && track.held) this.followed = track.key;
    else if (this.followed === track.key) this.followed = 0;
  }

  #enter(packet: Packet, track: Track, news: News[]): void {
    if (!track.binding) return;
    track.held = true;
    track.changed = packet.number;
    this.size++;
    news.push({ track, what: "enter" });
  }

  /** Lets in the entities whose parents have arrived, each after its parent. */
  #adoptOrphans(packet: Packet, news: News[]): void {
    for (let level = 0, adopted = true; adopted && level < maxGenerations; level++) {
      adopted = false;
      for (const track of this.#orphans) {
        const parent = this.find(track.parent);
        if (parent?.entered && parent.parent === 0) {
          track.parent = 0;
          adopted = true;
          this.#enter(packet, track, news);
          if (track.held && track.newest.shape & followed) this.followed = track.key;
        }
        if (track.parent === 0) this.#orphans.delete(track);
      }
    }
  }

  /** Adds a change for each entity that has none, and whose Ref read as 0 until this packet brought its target. */
  #addReferrers(packet: Packet, news: News[]): void {
    for (const track of this.tracks) {
      if (!track.held || !track.entered || track.changed === packet.number) continue;
      for (const ref of track.layout.refs) {
        const named = shows(track.newest.shape, ref) ? this.find(target(track.newest, ref)) : undefined;
        if (named?.held && named.entered === packet.position.seq) {
          news.push({ track, what: "change" });
          break;
        }
      }
    }
  }

  /** Notes that the game is being told that an entity has left. */
  release(track: Track): void {
    track.held = false;
    this.size--;
    this.leaving.delete(track);
    if (this.followed === track.key) this.followed = 0;
  }

  /** Forgets the entities whose departure the server now builds on, and that were last there before a tick. */
  sweep(base: number, before: number): void {
    if (this.#lingering === 0) return;
    const crowded = this.tracks.length > 2 * this.entityLimit;
    this.tracks = this.tracks.filter((track) => {
      if (!track.spent(base) || (track.newest.tick >= before && !crowded)) return true;
      this.#byKey.delete(track.key);
      this.#lingering--;
      this.#memory -= trackBytes(track.layout, this.history) + track.collectionBytes;
      return false;
    });
  }
}
