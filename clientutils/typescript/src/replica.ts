import type { Binding, Match } from "./binding.js";
import { Core, type Live, newestValue } from "./core.js";
import { decode, keepRefs } from "./decode.js";
import { readDescription } from "./description.js";
import { encode } from "./encode.js";
import { EarshotError, setting } from "./errors.js";
import type { EventHandler } from "./events.js";
import { controlled, followed, grouped, near, owned, type State, subscribed } from "./layout.js";
import type { Crowd, Fields, GameTypes, Key, KindHandlers, Name, Schema, Sighting, Transfer, Untyped } from "./types.js";

export interface ReplicaOptions {
  /** The most entities held at once. A packet that would exceed it is a "limit" error. The default is 65,536. */
  entityLimit?: number;
  /** How many milliseconds behind the arriving packets to draw. By default it follows the link, from two ticks to 250 ms. */
  renderDelay?: number;
  /** The bits a second within which messages and uploads are sent. Inputs count against it, and always go. The default is 128,000. */
  budget?: number;
}

type RequestOf<R> = R extends { request: infer Q } ? Q : never;
type ReplyOf<R> = R extends { reply: infer A } ? A : never;

/** A client's copy of what its viewer sees. It has no socket or timer: see {@link Connection}. Times are in milliseconds. */
export class Replica<G extends GameTypes = Untyped> {
  /** @internal */
  readonly core: Core;

  /** With no schema it takes the server's, whatever that is. */
  constructor(schema?: Schema<G>, options: ReplicaOptions = {}) {
    this.core = new Core({
      own: schema && readDescription(Uint8Array.from(atob(schema.description), (c) => c.charCodeAt(0))),
      entityLimit: setting("entityLimit", options.entityLimit, 65536, 1),
      renderDelay: Math.round(1e6 * setting("renderDelay", options.renderDelay, 0, 0)),
      budget: Math.floor(setting("budget", options.budget, 128_000, 1)),
    });
  }

  /**
   * Applies a packet whole or not at all, and then calls the handlers. It returns false for
   * a packet that was overtaken, which is routine, and throws an {@link EarshotError} for a bad one.
   * `arrived` is on any steady clock.
   */
  apply(packet: Uint8Array, arrived?: number): boolean {
    return this.core.apply(packet, arrived);
  }

  /** Returns the packet to send each tick, with the inputs and messages, or none before one has been applied. `now` is on the clock of {@link apply}. */
  acknowledge(now?: number): Uint8Array | undefined {
    return this.core.acknowledge(now);
  }

  /** Moves the clock on by one frame, and fixes the {@link instant}. A replica that is never advanced draws the newest states. */
  advance(dt: number): void {
    this.core.advance(dt > 0 && dt < Infinity ? Math.round(1e6 * dt) : 0);
  }

  /** Empties the replica for another server. Entities leave as "disconnected", requests and transfers fail, and handlers stay. */
  reset(): void {
    this.core.reset();
  }

  /** The server's schema has arrived, so inputs and messages may be sent. */
  get ready(): boolean {
    const session = this.core.live?.session;
    return session?.match !== undefined && !session.error;
  }

  /** All that was in view when the stream began has arrived, so a loading screen can end. */
  get complete(): boolean {
    const { live } = this.core;
    return live !== undefined && live.session.completeEpoch === live.newest.epoch;
  }

  /** The server's tick in the newest packet, or 0 before the first. */
  get tick(): number {
    return this.core.live?.newest.tick ?? 0;
  }

  /** The time between the server's ticks, or 0 before the first packet. */
  get tickInterval(): number {
    return (this.core.live?.newest.interval ?? 0) / 1e6;
  }

  /** The fractional tick that {@link drawn} shows. */
  get instant(): number {
    return this.core.live?.clock.tick ?? 0;
  }

  /** How far that is behind the arriving packets. */
  get renderDelay(): number {
    return (this.core.live?.clock.behind ?? 0) * this.tickInterval;
  }

  /** How many entities are held. */
  get size(): number {
    return this.core.live?.store.size ?? 0;
  }

  /** The entity that the viewer follows, or 0 until it has arrived. */
  get followed(): Key {
    return this.core.live?.store.followed ?? 0;
  }

  /** The latest summaries of what lies beyond the view. */
  get crowds(): readonly Crowd[] {
    return this.core.live?.crowds ?? [];
  }

  /** Describes an entity, if it is held. */
  sighting(key: Key): Sighting | undefined {
    const track = this.core.live?.store.find(key);
    if (!track?.held) return undefined;
    const { tick, shape, behind } = track.newest;
    const has = (bit: number): boolean => (shape & bit) !== 0;
    return {
      ...{ kind: track.layout.name, tick, behind, near: has(near), subscribed: has(subscribed), followed: has(followed) },
      ...{ owned: has(owned), grouped: has(grouped), controlled: has(controlled) },
    };
  }

  /** Returns an entity's newest state, if it is held and of this kind. */
  get<K extends Name<G["kinds"]>>(kind: K, key: Key): G["kinds"][K] | undefined {
    const store = this.core.live?.store;
    const track = store?.find(key);
    if (!store || !track?.held || track.binding?.layout.name !== kind) return undefined;
    return newestValue(track.binding, track, store) as G["kinds"][K];
  }

  /** Returns the newest state of every held entity of a kind, in order of key. */
  all<K extends Name<G["kinds"]>>(kind: K): Map<Key, G["kinds"][K]> {
    const values = new Map<Key, Fields>();
    const { live } = this.core;
    const b = bindingOf(live, kind);
    if (live && b) {
      for (const track of live.store.tracks)
        if (track.binding === b && track.held) values.set(track.key, newestValue(b, track, live.store));
    }
    return values as Map<Key, G["kinds"][K]>;
  }

  /**
   * Returns every entity of a kind as it is drawn, in order of key: blended between its updates,
   * from the tick of its first to the end of its last. Any `tick` within the server's history may be given.
   */
  drawn<K extends Name<G["kinds"]>>(kind: K, tick?: number): Map<Key, G["kinds"][K]> {
    const values = new Map<Key, Fields>();
    const { live } = this.core;
    const b = bindingOf(live, kind);
    if (live && b) {
      const { store, clock, newest } = live;
      const seq = tick === undefined ? clock.seq : newest.seq;
      const at = tick ?? clock.tick;
      const shown = store.showsAt(at, seq);
      const forgotten = at < Math.min(newest.tick - newest.history, clock.tick);
      for (const track of store.tracks) {
        if (track.binding !== b || !track.drawnAt(at, seq) || (forgotten && track.samples[0].tick > at)) continue;
        values.set(track.key, keepRefs(b, track.draw(b, at, seq), shown));
      }
    }
    return values as Map<Key, G["kinds"][K]>;
  }

  /** Sets the handlers for a kind of entity, in place of any earlier ones. */
  onKind<K extends Name<G["kinds"]>>(kind: K, handlers: KindHandlers<G["kinds"][K]>): void {
    this.core.onKind.set(kind, handlers as KindHandlers<Fields>);
  }

  /** Sets the handler for an event as it arrives. */
  onEvent<E extends Name<G["events"]>>(event: E, handler: (value: G["events"][E], tick: number) => void): void {
    this.core.events.onArrival.set(event, handler as EventHandler);
  }

  /** Sets the handler that {@link advance} calls for an event once its tick is drawn. */
  onDrawnEvent<E extends Name<G["events"]>>(event: E, handler: (value: G["events"][E], tick: number) => void): void {
    this.core.events.onDrawn.set(event, handler as EventHandler);
  }

  /** Sets the handler for a download as it begins. One that has no handler is cancelled. */
  onDownload<D extends Name<G["downloads"]>>(name: D, handler: (header: G["downloads"][D], download: Transfer) => void): void {
    this.core.onDownload.set(name, handler as (header: Fields, download: Transfer) => void);
  }

  /** Queues an input, and returns its number. Call it once a tick. */
  sendInput(input: G["input"]): number {
    return sendInput(this.core, input).number;
  }

  /** Queues a message. Messages and requests reach the server exactly once, and in order. */
  send<M extends Name<G["messages"]>>(name: M, value: G["messages"][M]): void {
    const { live, match } = connected(this.core);
    const [number, b] = lookUp(match.calls, name);
    live.session.call(number, b.layout, encode(b, value));
  }

  /** Queues a request. By the time of its reply, the entities that the client follows or owns show its effect. */
  request<R extends Name<G["requests"]>>(name: R, value: RequestOf<G["requests"][R]>): Promise<ReplyOf<G["requests"][R]>> {
    return new Promise((resolve, reject) => {
      const { live, match } = connected(this.core);
      const [number, b] = lookUp(match.calls, name);
      const reply = match.replies[number];
      if (!reply) throw new EarshotError("schema", `"${name}" has no reply`);
      const holds = (key: Key): boolean => this.sighting(key) !== undefined; // it may come in a later stream
      const answer = (state: State): void => {
        resolve(keepRefs(reply, decode(reply, state), holds) as ReplyOf<G["requests"][R]>);
      };
      live.session.call(number, b.layout, encode(b, value), { layout: reply.layout, resolve: answer, reject });
    });
  }

  /** Queues an upload, whose data must not change until it is done. */
  upload<U extends Name<G["uploads"]>>(name: U, header: G["uploads"][U], data: Uint8Array): Transfer {
    const { live, match } = connected(this.core);
    const [number, b] = lookUp(match.payloads, name);
    const { upload, most } = match.catalog.payloads[number];
    if (!upload) throw new EarshotError("schema", `"${name}" is a download`);
    if (!(data instanceof Uint8Array) || data.length > most)
      throw new EarshotError("range", `a "${name}" is a Uint8Array of at most ${most} bytes`);
    return live.session.upload(number, b.layout, encode(b, header), data);
  }
}

/** @internal */
export function bindingOf(live: Live | undefined, kind: string): Binding | undefined {
  return live?.session.match?.kinds.find((b) => b?.layout.name === kind);
}

/** @internal */
export function sendInput(core: Core, input: unknown): { number: number; binding: Binding; state: State } {
  const { live, match } = connected(core);
  const binding = match.input;
  if (!binding) throw new EarshotError("schema", "the server has no input");
  const state = encode(binding, input);
  return { number: core.inputs.push(state, live.clock.serverTick, live.clock.tick, live.clock.seq), binding, state };
}

function connected({ live }: Core): { live: Live; match: Match } {
  const match = live?.session.match;
  if (!live || !match) throw new EarshotError("not-connected", "the server's schema has not arrived");
  return { live, match };
}

function lookUp(bindings: Match["calls"], name: string): [number, Binding] {
  for (const [number, b] of bindings.entries()) if (b?.layout.name === name) return [number, b];
  throw new EarshotError("schema", `the server has no "${name}"`);
}
