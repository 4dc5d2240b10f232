// Plays what internal/protocol/cmd/transcribe-frames writes: the Go replica's clock, budget and prediction.

import assert from "node:assert/strict";

import { type GameTypes, type Key, Prediction, Replica, type Scene } from "../src/index.js";
import { fromHex, readSteps, toHex } from "./steps.js";

interface Body {
  x: number;
  speed: number;
  heading: number;
  tows: Key;
  shells: readonly { size: number }[];
}

export interface Game extends GameTypes {
  kinds: { walker: Body; cart: Body; shot: Body };
  events: { bang: { shot: Key } };
  input: { push: number; fire: boolean; jump: boolean };
  uploads: { file: object };
}

const { fround } = Math;
const kinds = ["walker", "cart", "shot"] as const;

export function step(scene: Scene<Game>, { push, fire, jump }: Game["input"]): void {
  for (const cart of scene.editAll("cart").values()) cart.x = fround(cart.x + push);
  const walker = scene.edit("walker", scene.followed);
  if (!walker) return;
  walker.x = fround(walker.x + push);
  walker.heading = fround(walker.heading + push);
  if (jump) {
    walker.x = -walker.x;
    scene.teleport(scene.followed);
  }
  if (fire && walker.shells.length > 0) {
    walker.shells = walker.shells.slice(1);
    scene.spawn("shot", { x: walker.x, speed: push, heading: 0, tows: 0, shells: [] });
  }
}

class Client {
  readonly #replica: Replica<Game>;
  readonly #prediction: Prediction<Game>;
  readonly #results: string[] = [];

  constructor([hex, budget, delay, maxInputs]: string[]) {
    const schema = { description: Buffer.from(hex, "hex").toString("base64") };
    this.#replica = new Replica<Game>(schema, { budget: Number(budget), renderDelay: Number(delay) / 1e6 });
    const spawns = {
      move: (shot: Body) => (shot.x = fround(shot.x + shot.speed)),
      settled: (provisional: Key, key: Key) => this.#results.push(`settled ${provisional} ${key}`),
    };
    this.#prediction = new Prediction(this.#replica, { step, smoothing: 100, maxInputs: Number(maxInputs) });
    for (const kind of kinds) this.#prediction.predict(kind, spawns);
    this.#replica.onDrawnEvent("bang", ({ shot }, tick) => this.#results.push(`bang ${tick} ${shot}`));
  }

  perform(verb: string, words: string[]): string[] {
    const [replica, prediction, results] = [this.#replica, this.#prediction, this.#results];
    const number = Number(words.at(-1));
    switch (verb) {
      case "down":
        replica.apply(fromHex(words[0]), number);
        break;
      case "advance":
        replica.advance(number / 1e6);
        results.push(`instant ${replica.instant}`);
        break;
      case "send":
        prediction.send({ push: Number(words[0]), fire: words[1] === "true", jump: words[2] === "true" });
        break;
      case "upload":
        replica.upload("file", {}, new Uint8Array(number));
        break;
      case "up":
        results.push(toHex(replica.acknowledge(number) ?? new Uint8Array()));
        break;
      default:
        assert.equal(verb, "draw");
        for (const kind of kinds) {
          for (const [key, b] of prediction.drawn(kind, number)) results.push([key, b.x, b.heading, b.tows, b.shells.length].join(" "));
        }
        results.push(`stats ${prediction.reconciled} ${prediction.corrections} ${prediction.pending}`);
    }
    return results.splice(0);
  }
}

/** Writes each number as JavaScript does. */
function canonical(line: string): string {
  return line.replace(/(?<= )-?\d\S*/g, (number) => String(Number(number)));
}

/** Checks every result, and returns them all. */
export function playFrames(path: string): string[] {
  let client: Client | undefined;
  return readSteps(path).flatMap(({ verb, argument, line, results }) => {
    if (verb === "new") client = new Client(argument.split(" "));
    const got = verb === "new" ? [] : client?.perform(verb, argument.split(" "));
    const want = results.map(canonical);
    if (got?.join() !== want.join()) assert.deepEqual({ at: `${path}:${line}`, results: got }, { at: "", results: want });
    return want;
  });
}
