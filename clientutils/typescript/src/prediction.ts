import { round } from "./blend.js";
import type { Body } from "./body.js";
import type { Core, Live } from "./core.js";
import { decode } from "./decode.js";
import { EarshotError, notify, setting } from "./errors.js";
import { PredictedKind } from "./predicted.js";
import { bindingOf, type Replica, sendInput } from "./replica.js";
import { Spawn } from "./spawn.js";
import type { Fields, GameTypes, Key, Name } from "./types.js";

/**
 * What one input may change: the entity that the client follows, and those that it controls, of the kinds that are predicted.
 * A step is run many times for one input, so it should change nothing else.
 */
export interface Scene<G extends GameTypes> {
  /** The followed entity, or 0. */
  readonly followed: Key;
  /** Returns an entity's state for the step to change, if it is of this kind and in the scene. Replace a collection to change it. */
  edit<K extends Name<G["kinds"]>>(kind: K, key: Key): G["kinds"][K] | undefined;
  /** Returns {@link edit} of every entity of this kind in the scene, in order of key. */
  editAll<K extends Name<G["kinds"]>>(kind: K): Map<Key, G["kinds"][K]>;
  /** Says that this step's edit of an entity is a jump. */
  teleport(key: Key): void;
  /** Shows a new entity at once, until the server's takes its place or is known not to come. It is not part of the scene. */
  spawn<K extends Name<G["kinds"]>>(kind: K, value: G["kinds"][K]): void;
}

/** What becomes of the entities of one kind that a step spawns. */
export interface SpawnOptions<T> {
  /** Takes one a tick further, as the server does on each tick after its first. By default they stay put. */
  move?: (state: T) => void;
  /** Is called once for each. Until then it is drawn under a provisional key; from then on under `key`, or if that is 0, not at all. */
  settled?: (provisional: Key, key: Key) => void;
}

export interface PredictionOptions<G extends GameTypes> {
  /** Applies one input, as the server's step does. They agree exactly if this rounds with `Math.fround` wherever that has a float32. */
  step: (scene: Scene<G>, input: Readonly<G["input"]>) => void;
  /** The milliseconds over which a correction, or a change of control, is eased out. By default it snaps. */
  smoothing?: number;
  /** The most unconfirmed inputs kept to replay. A spawn waits for the server for as many. The default is 256. */
  maxInputs?: number;
}

/** Provisional keys lie above all of the server's. */
const firstProvisional = 2 ** 40;
const maxOrdinal = 255;

/** Runs the player's inputs at once, and replays the unconfirmed ones on each state that the server confirms. */
export class Prediction<G extends GameTypes> {
  /** The packets that confirmed a state, and those of them that showed the prediction to be wrong. */
  reconciled = 0;
  corrections = 0;
  readonly #replica: Replica<G>;
  readonly #core: Core;
  readonly #step: (scene: Scene<G>, input: G["input"]) => void;
  readonly #options = new Map<string, SpawnOptions<Fields>>();
  readonly #smoothing: number;
  readonly #maxInputs: number;

  /** The stream that these belong to. */
  #live: Live | undefined;
  readonly #kinds = new Map<string, PredictedKind>();
  /** At the last synced packet. */
  #followed: Key = 0;
  #pending: { readonly number: number; readonly input: Fields }[] = [];
  #spawned = 0;
  /** Calls of `settled`, for when nothing is half done. */
  readonly #settled: (() => void)[] = [];

  /** It takes the place of any earlier prediction on the replica. */
  constructor(replica: Replica<G>, options: PredictionOptions<G>) {
    this.#replica = replica;
    this.#core = replica.core;
    this.#step = options.step;
    this.#smoothing = Math.round(1e6 * setting("smoothing", options.smoothing, 0, 0));
    this.#maxInputs = setting("maxInputs", options.maxInputs, 256, 1);
    this.#core.observer = { applied: this.#applied.bind(this), advance: this.#advance.bind(this) };
  }

  /** Lets the step edit and spawn entities of a kind, from the next packet on. It replaces any earlier call for that kind. */
  predict<K extends Name<G["kinds"]>>(kind: K, options: SpawnOptions<G["kinds"][K]> = {}): void {
    this.#options.set(kind, options as SpawnOptions<Fields>);
    this.#kinds.get(kind)?.refuseUpTo(Infinity);
    this.#kinds.delete(kind);
  }

  /** How many inputs the server has yet to confirm. */
  get pending(): number {
    return this.#pending.length;
  }

  /** Is {@link Replica.sendInput}, and also runs the input, rounded as the server will get it. */
  send(input: G["input"]): number {
    const { number, binding, state } = sendInput(this.#core, input);
    const rounded = decode(binding, state);
    this.#followStream();
    if (this.#pending.push({ number, input: rounded }) > this.#maxInputs) this.#pending.shift();
    this.#run(number, rounded, false);
    return number;
  }

  /** Returns the predicted state of an entity in the scene, for the game's rules. */
  logical<K extends Name<G["kinds"]>>(kind: K, key: Key): G["kinds"][K] | undefined {
    this.#followStream();
    const predicted = this.#kinds.get(kind);
    const body = predicted?.stepped(key);
    return (body && predicted?.guard(body.state)) as G["kinds"][K] | undefined;
  }

  /** Is {@link Replica.drawn} with the prediction. Entities in the scene are drawn the share `alpha` of the way through the last step. */
  drawn<K extends Name<G["kinds"]>>(kind: K, alpha = 1): Map<Key, G["kinds"][K]> {
    this.#followStream();
    return (this.#kinds.get(kind)?.drawAll(alpha) as Map<Key, G["kinds"][K]> | undefined) ?? this.#replica.drawn(kind);
  }

  /** Drops whatever was predicted for a stream that has ended, and binds the kinds once there is a schema. */
  #followStream(): void {
    const { live } = this.#core;
    if (live !== this.#live) {
      for (const kind of this.#kinds.values()) kind.refuseUpTo(Infinity);
      this.#kinds.clear();
      this.#live = live;
      this.#followed = 0;
    }
    if (!live) return;
    for (const [name, { move, settled }] of this.#options) {
      const binding = !this.#kinds.has(name) && bindingOf(live, name);
      const settle = (provisional: Key, key: Key): void => {
        this.#settled.push(() => settled?.(provisional, key));
      };
      if (binding) this.#kinds.set(name, new PredictedKind(live, { binding, move, maxMoves: this.#maxInputs }, this.#smoothing, settle));
    }
  }

  #bodies(): Body[] {
    return [...this.#kinds.values()].flatMap((kind) => kind.scene);
  }

  #run(number: number, input: Fields, replaying: boolean): void {
    const bodies = this.#bodies();
    let ordinal = 0;
    let over = false;
    const kindOf = (name: string): PredictedKind | undefined => {
      if (over) throw new EarshotError("usage", "a scene was used after its step");
      return this.#kinds.get(name);
    };
    const edit = (name: string, key: Key): Fields | undefined => {
      const kind = kindOf(name);
      const body = kind?.stepped(key);
      return body && (body.edit ??= kind?.guard(body.state));
    };
    const scene = {
      followed: this.#followed,
      edit,
      editAll: (name: string) => new Map(kindOf(name)?.scene.map(({ track }) => [track.key, edit(name, track.key)])),
      teleport: (key: Key) => {
        for (const body of bodies) if (body.track.key === key) body.jumpedAt = number;
      },
      spawn: (name: string, value: Fields) => {
        const kind = kindOf(name);
        if (++ordinal <= maxOrdinal && kind && !replaying) this.#spawn(kind, number, ordinal, value);
      },
    };
    try {
      this.#step(scene as Scene<G>, input);
    } finally {
      over = true;
      for (const body of bodies) body.endStep(number, replaying);
      for (const kind of this.#kinds.values()) kind.refuseUpTo(this.#core.inputs.last - this.#maxInputs);
    }
  }

  #spawn(kind: PredictedKind, input: number, ordinal: number, value: Fields): void {
    const { rules, live } = kind;
    const rounded = round(rules.binding, value, rules.binding.template);
    if (!rounded) return; // the server will refuse it too
    kind.waiting.push(
      new Spawn(rules, firstProvisional + ++this.#spawned, input, 256 * (input & 0xffff) + ordinal, live.newest.seq, rounded),
    );
  }

  #applied(live: Live, synced: boolean): void {
    const { run, last } = this.#core.inputs;
    this.#followStream();
    for (const kind of this.#kinds.values()) kind.observe(run, synced);
    if (synced) {
      this.#followed = live.store.followed;
      this.#pending = this.#pending.filter(({ number }) => number > run);
      for (const { number, input } of this.#pending) notify(this.#run.bind(this), number, input, true);
      this.reconciled++;
      if (this.#bodies().filter((body) => body.judge(run, last)).length > 0) this.corrections++;
    }
    this.#report();
  }

  #advance(dt: number): void {
    this.#followStream();
    if (dt > 0) for (const kind of this.#kinds.values()) kind.advance(dt, this.#core.inputs.last);
    this.#report();
  }

  #report(): void {
    while (this.#settled.length > 0) notify(this.#settled.shift());
  }
}
