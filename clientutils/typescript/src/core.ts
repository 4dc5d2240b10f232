// Applies packets and writes acknowledgements. Replica is its typed face.

import type { Binding } from "./binding.js";
import { Reader, Writer } from "./bits.js";
import { Clock } from "./clock.js";
import { decode, keepRefs } from "./decode.js";
import { EarshotError, notify } from "./errors.js";
import { Events } from "./events.js";
import { Inputs } from "./inputs.js";
import type { Catalog } from "./layout.js";
import { Pacer } from "./pacer.js";
import { type GameEvent, maxPacket, Packet } from "./packet.js";
import { Session } from "./session.js";
import { type News, Store } from "./store.js";
import { type Position, Stream } from "./stream.js";
import type { Track } from "./track.js";
import type { Crowd, Departure, Fields, KindHandlers, Transfer } from "./types.js";

/** Bounds an acknowledgement that has one input, less that input's lanes, in bits. */
const maxAckBits = 640;

export interface Settings {
  readonly own: Catalog | undefined;
  readonly entityLimit: number;
  /** In nanoseconds, or 0 to follow the link. */
  readonly renderDelay: number;
  readonly budget: number;
}

/** All that a replica has once a packet has been applied, until the stream ends. */
export interface Live {
  readonly session: Session;
  readonly store: Store;
  readonly clock: Clock;
  readonly pacer: Pacer;
  newest: Position;
  /** When that packet arrived, in milliseconds, if the game said. */
  arrived: number | undefined;
  crowds: readonly Crowd[];
}

/** What a prediction is told, before the game's handlers. */
export interface Observer {
  applied(live: Live, synced: boolean): void;
  advance(dt: number): void;
}

export class Core {
  live: Live | undefined;
  observer: Observer | undefined;
  readonly inputs = new Inputs();
  readonly events = new Events();
  readonly onKind = new Map<string, KindHandlers<Fields>>();
  readonly onDownload = new Map<string, (header: Fields, download: Transfer) => void>();
  readonly #stream = new Stream();
  #parsed = 0;
  /** Handlers may be running. */
  #busy = false;

  constructor(readonly settings: Settings) {}

  #exclusively(call: string, run: () => void): void {
    if (this.#busy) throw new EarshotError("usage", `${call} was called from a handler`);
    this.#busy = true;
    try {
      run();
    } finally {
      this.#busy = false;
    }
  }

  apply(bytes: Uint8Array, arrived: number | undefined): boolean {
    if (this.#busy) throw new EarshotError("usage", "apply was called from a handler");
    const r = new Reader(bytes);
    r.atMost(bytes.length, maxPacket);
    const header = this.#stream.locate(r);
    if (!header) return false;
    const { position, role } = header;
    const live = this.live && role !== "first" ? this.live : this.#prepare(position);
    const { session, store } = live;
    if (session.error) throw session.error;
    const packet = new Packet(position, session, store, ++this.#parsed);
    if (role === "further") packet.readFurther(r);
    else packet.readNumbered(r);
    r.finish();
    store.checkLimits(packet, r.spent);

    this.#exclusively("apply", () => {
      if (role === "first") this.#replaceStream(live);
      else if (packet.status) this.inputs.confirm(packet.status);
      this.#report(live, packet, role === "further" ? [] : this.#commit(live, packet, arrived));
    });
    const { error } = live.session;
    if (error) throw error;
    return true;
  }

  /** Returns what a new stream would have, and changes nothing. */
  #prepare(first: Position): Live {
    const { own, entityLimit, renderDelay, budget } = this.settings;
    return {
      session: this.live?.newest.session === first.session ? this.live.session : new Session(own),
      store: new Store(entityLimit, first.history),
      clock: new Clock(first, renderDelay),
      pacer: new Pacer(budget, first),
      newest: first,
      arrived: undefined,
      crowds: [],
    };
  }

  reset(): void {
    this.#exclusively("reset", () => {
      this.#replaceStream(undefined);
    });
  }

  #replaceStream(next: Live | undefined): void {
    if (this.live) {
      const { store, session } = this.live;
      this.events.reach(Infinity, store);
      for (const track of store.tracks) if (track.held) this.#leave(store, track, "disconnected");
      if (session !== next?.session) session.close();
    }
    this.#stream.reset();
    this.inputs.reset();
    this.live = next;
  }

  /** Stores a numbered packet, and calls no handler. */
  #commit(live: Live, packet: Packet, arrived: number | undefined): News[] {
    this.#stream.commit(packet.position);
    live.newest = packet.position;
    live.arrived = arrived;
    live.crowds = packet.crowds ?? live.crowds;
    const news = live.store.commit(packet, live.clock);
    live.clock.observe(packet.position);
    return news;
  }

  /** Takes the packet's messages, and tells the game of everything in the order that the format gives. */
  #report(live: Live, packet: Packet, news: readonly News[]): void {
    const { session, store, clock, newest } = live;
    if (packet.part) session.channel.accept(packet.part);
    session.takeNotices();
    notify(() => this.observer?.applied(live, packet.synced));
    for (const { track, what } of this.onKind.size > 0 ? news : []) {
      const handler = this.onKind.get(track.layout.name)?.[what];
      if (handler && track.binding) notify(handler, track.key, newestValue(track.binding, track, store));
    }
    const arrive = (event: GameEvent): void => {
      this.events.arrive(event, session.match?.events[event.kind], store);
    };
    packet.events.forEach(arrive);
    session.takeEvents(arrive);
    for (const [track, { why, events }] of store.leaving) if (events <= session.eventsTaken) this.#leave(store, track, why);
    session.takeReplies();
    session.takePayloads((b, header, download) => {
      const handler = b && this.onDownload.get(b.layout.name);
      if (handler) notify(handler, decode(b, header), download);
      else download.cancel();
    });
    store.sweep(newest.base, Math.min(newest.tick - newest.history, Math.floor(clock.tick)));
  }

  #leave(store: Store, track: Track, why: Departure): void {
    store.release(track);
    const handler = this.onKind.get(track.layout.name)?.leave;
    if (handler && track.binding) notify(handler, track.key, newestValue(track.binding, track, store), why);
  }

  advance(dt: number): void {
    this.observer?.advance(dt);
    const { live } = this;
    if (!live) return;
    live.pacer.advance(dt);
    live.clock.advance(dt);
    if (this.#busy) return;
    this.#exclusively("advance", () => {
      this.events.reach(live.clock.tick, live.store);
    });
  }

  /** Always sends the inputs, and any report. Fragments get what those leave of the budget. */
  acknowledge(now: number | undefined): Uint8Array | undefined {
    if (!this.live || this.live.session.error) return undefined;
    const { newest, arrived, session, pacer } = this.live;
    const w = new Writer();
    this.#stream.writeReceipts(w, newest);
    if (now !== undefined && arrived !== undefined) {
      w.flag(true);
      w.bits(Math.trunc(arrived) & 0xffff, 16);
      w.count(Math.min(Math.max(Math.floor(now - arrived) || 0, 0), 65535), 4);
    } else {
      w.flag(false);
    }

    const limit = 8 * newest.limit - 1; // the last bit ends the extensions
    const input = session.match?.catalog.input;
    const { report, overhead, wanted } = session.channel.plan();
    this.inputs.write(w, input, newest, Math.min(limit - 1, Math.max(limit - wanted, maxAckBits + (input?.bits ?? 0))));
    const before = w.length;
    const room = pacer.accrue() - 1;
    session.channel.write(w, report, Math.min(Math.max(room, before + overhead), limit));
    w.flag(false);
    const bytes = w.finish();
    pacer.spend(8 * bytes.length, before + wanted > room ? before + wanted + 1 : 0);
    return bytes;
  }
}

/** Returns an entity's newest state as the game may see it. */
export function newestValue(b: Binding, { newest }: Track, store: Store): Fields {
  return keepRefs(b, decode(b, newest, newest.shape), store.holds);
}
