import { Body, isPredicted } from "./body.js";
import type { Live } from "./core.js";
import { keepRefs } from "./decode.js";
import type { Spawn, SpawnRules } from "./spawn.js";
import type { Track } from "./track.js";
import type { Fields, Key } from "./types.js";

/** The predicted entities of one kind, in one stream. */
export class PredictedKind {
  readonly bodies = new Map<Key, Body>();
  /** The spawns that wait for the server's word, oldest first. */
  waiting: Spawn[] = [];
  readonly #matched = new Map<Key, Spawn>();

  /** `settle` is told what becomes of each spawn. */
  constructor(
    readonly live: Live,
    readonly rules: SpawnRules,
    readonly smoothing: number,
    readonly settle: (provisional: Key, key: Key) => void,
  ) {}

  /** Returns a body that is in the scene. */
  stepped(key: Key): Body | undefined {
    const body = this.bodies.get(key);
    return body?.phase === "stepped" ? body : undefined;
  }

  /** Returns those bodies in order of key. */
  get scene(): Body[] {
    return [...this.bodies.values()].filter((body) => body.phase === "stepped").sort((a, b) => a.track.key - b.track.key);
  }

  /** Returns a copy of a value, as the game may see it. */
  guard(value: Fields): Fields {
    return keepRefs(this.rules.binding, { ...value }, this.live.store.holds);
  }

  /** Takes in a packet, before any replay. */
  observe(run: number, synced: boolean): void {
    const { store } = this.live;
    for (const [key, body] of this.bodies) {
      const { track } = body;
      if (store.find(key) !== track || (track.entered !== 0 && track.entered !== body.entered)) this.bodies.delete(key);
      else if (body.phase === "stepped" && !isPredicted(track)) body.release();
    }
    if (!synced && this.waiting.length === 0) return;
    for (const track of store.tracks) {
      if (track.binding !== this.rules.binding) continue;
      if (track.claim !== 0) this.#match(track, run);
      if (synced && isPredicted(track)) (this.stepped(track.key) ?? this.#take(track)).rewind();
    }
    if (synced) this.refuseUpTo(run);
  }

  /** Begins the handover, if an entity that has just arrived is a waiting spawn. */
  #match(track: Track, run: number): void {
    const i = this.waiting.findIndex((spawn) => spawn.claim === track.claim && track.entered > spawn.after);
    if (i < 0 || track.newest.seq !== this.live.newest.seq || this.#matched.has(track.key)) return;
    const [spawn] = this.waiting.splice(i, 1);
    spawn.match(this.live, run);
    this.#matched.set(track.key, spawn);
    this.settle(spawn.provisional, track.key);
  }

  /** Puts an entity in the scene. */
  #take(track: Track): Body {
    const { clock, newest } = this.live;
    const seen = this.#draw(track, 1);
    const justArrived = !this.#matched.delete(track.key) && track.entered === newest.seq;
    const body = new Body(this.rules.binding, track, this.smoothing, Math.floor(clock.tick), justArrived ? undefined : seen);
    this.bodies.set(track.key, body);
    return body;
  }

  /** Drops the waiting spawns of the inputs up to the given one. */
  refuseUpTo(input: number): void {
    while (this.waiting.length > 0 && this.waiting[0].input <= input) this.settle(this.waiting.splice(0, 1)[0].provisional, 0);
  }

  advance(dt: number, latestInput: number): void {
    const ticks = dt / this.live.newest.interval;
    for (const [key, body] of this.bodies) {
      body.smoother.advance(dt);
      if (body.phase === "released" && !body.smoother.active) this.bodies.delete(key);
    }
    for (const spawn of this.waiting) spawn.wait(ticks, latestInput);
    for (const [key, spawn] of this.#matched) {
      spawn.handOver(ticks);
      if (!this.live.store.find(key)) this.#matched.delete(key);
    }
  }

  drawAll(alpha: number): Map<Key, Fields> {
    const values = new Map<Key, Fields>();
    for (const track of this.live.store.tracks) {
      const value = track.binding === this.rules.binding && this.#draw(track, alpha);
      if (value) values.set(track.key, value);
    }
    for (const spawn of this.waiting) values.set(spawn.provisional, this.guard(spawn.ghost()));
    return values;
  }

  #draw(track: Track, alpha: number): Fields | undefined {
    const { binding } = this.rules;
    const { clock, store } = this.live;
    const body = this.bodies.get(track.key);
    const spawn = this.#matched.get(track.key);
    let value: Fields | undefined;
    if (body?.phase === "stepped") {
      body.alpha = alpha;
      value = body.ahead;
    } else if (spawn && !body) {
      value = spawn.draw(track, this.live);
    } else if (body?.phase !== "departed" && track.drawnAt(clock.tick, clock.seq)) {
      value = track.draw(binding, clock.tick, clock.seq);
      if (body) value = body.smoother.render(binding, value);
    }
    return value && keepRefs(binding, value, store.showsAt(clock.tick, clock.seq));
  }
}
