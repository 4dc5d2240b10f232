import type { Binding } from "./binding.js";
import { decode, keepRefs } from "./decode.js";
import { notify } from "./errors.js";
import type { GameEvent } from "./packet.js";
import { footprintOf } from "./state.js";
import type { Store } from "./store.js";
import type { Fields, Key } from "./types.js";

/** The most events, and bytes of them, that wait to be drawn. Beyond either, the oldest go early. */
const maxWaiting = 4096;
const maxWaitingBytes = 2 ** 26;

export type EventHandler = (value: Fields, tick: number) => void;

/** Hands events to the game, as they arrive and when their ticks are drawn. */
export class Events {
  readonly onArrival = new Map<string, EventHandler>();
  readonly onDrawn = new Map<string, EventHandler>();
  /** In order of arrival. */
  #waiting: (GameEvent & { readonly binding: Binding; readonly bytes: number })[] = [];
  #bytes = 0;

  arrive(event: GameEvent, binding: Binding | undefined, store: Store): void {
    if (!binding) return;
    const { name, words } = binding.layout;
    if (this.onDrawn.has(name)) {
      const bytes = 4 * words + footprintOf(event.state.collections);
      this.#waiting.push({ ...event, binding, bytes });
      this.#bytes += bytes;
    }
    const handler = this.onArrival.get(name);
    if (handler) notify(handler, keepRefs(binding, decode(binding, event.state), store.holds), event.tick);
    if (this.#waiting.length > maxWaiting || this.#bytes > maxWaitingBytes) this.reach(this.#waiting[0].tick, store);
  }

  /** Hands over the waiting events up to a tick. */
  reach(drawn: number, store: Store): void {
    if (this.#waiting.length === 0) return;
    const due = this.#waiting.filter((event) => event.tick <= drawn);
    this.#waiting = this.#waiting.filter((event) => event.tick > drawn);
    for (const { binding, state, tick, bytes } of due) {
      this.#bytes -= bytes;
      // It may name what was there on its tick or the one before, and has left since.
      const known = (key: Key): boolean => {
        const track = store.find(key);
        return track?.binding !== undefined && (track.held || track.newest.tick + 1 >= tick);
      };
      notify(this.onDrawn.get(binding.layout.name), keepRefs(binding, decode(binding, state), known), tick);
    }
  }
}
