import type { Binding } from "./binding.js";
import { agree, round, Smoother, towards } from "./blend.js";
import { decode } from "./decode.js";
import { controlled, followed } from "./layout.js";
import type { Track } from "./track.js";
import type { Fields } from "./types.js";

/** Reports whether synced packets leave an entity exact. */
export function isPredicted(track: Track): boolean {
  return track.held && track.entered !== 0 && (track.newest.shape & (followed | controlled)) !== 0;
}

/** An entity that the client follows or controls, or lately did. */
export class Body {
  /** Ahead of the server and in the scene; easing back to where the replica draws it; or not drawn. */
  phase: "stepped" | "released" | "departed" = "stepped";
  /** The stay that it belongs to. */
  readonly entered: number;
  /** Before and after the last step. */
  previous: Fields;
  state: Fields;
  /** As last drawn. */
  alpha = 1;
  readonly smoother: Smoother;
  /** The copy that the present step is changing. */
  edit: Fields | undefined;
  /** The last input in which a step teleported it, until the server has run that. */
  jumpedAt = 0;
  /** Of the last state taken. */
  #tick: number;
  /** From `rewind` to `judge`: the prediction, if it had one, and the picture, unless it is to be placed at once. */
  #before: Fields | undefined;
  #seen: Fields | undefined;
  #fresh = true;

  /** `seen` is how it was drawn at `tick`, if it should ease from there. */
  constructor(
    readonly binding: Binding,
    readonly track: Track,
    smoothing: number,
    tick: number,
    seen: Fields | undefined,
  ) {
    this.entered = track.entered;
    this.previous = this.state = { ...binding.template };
    this.smoother = new Smoother(smoothing);
    this.#tick = tick;
    this.#seen = seen;
  }

  /** The picture of one that is stepped. */
  get ahead(): Fields {
    return this.smoother.render(this.binding, towards(this.binding, this.previous, this.state, this.alpha));
  }

  get #jumped(): boolean {
    const { newest } = this.track;
    return newest.jumpedWithin(newest.tick - this.#tick);
  }

  endStep(input: number, replaying: boolean): void {
    this.previous = this.state;
    if (this.edit) this.state = round(this.binding, this.edit, this.state) ?? this.state; // as on the server
    this.edit = undefined;
    if (this.jumpedAt !== input) return;
    this.previous = this.state;
    if (!replaying) this.smoother.begin(undefined);
  }

  /** Takes it out of the scene. */
  release(): void {
    this.smoother.begin(this.#jumped ? undefined : this.ahead);
    this.phase = this.track.entered === 0 ? "departed" : "released";
  }

  /** Takes the server's state, for the replay to build on. */
  rewind(): void {
    const { newest } = this.track;
    if (!this.#fresh) [this.#before, this.#seen] = [this.state, this.ahead];
    if (this.#jumped) this.#before = this.#seen = undefined;
    this.#fresh = false;
    this.state = decode(this.binding, newest, newest.shape);
    this.#tick = newest.tick;
  }

  /** Starts to ease whatever the replay has moved, and reports whether the prediction was wrong. */
  judge(run: number, latest: number): boolean {
    const mayJump = this.jumpedAt !== 0; // a correction may then span the jump
    if (run >= this.jumpedAt) this.jumpedAt = 0;
    if (this.#before && agree(this.binding, this.#before, this.state, this.track.newest.shape)) return false;
    this.smoother.begin(mayJump ? undefined : this.#seen);
    if (run >= latest) this.previous = this.state; // nothing was replayed
    return this.#before !== undefined;
  }
}
