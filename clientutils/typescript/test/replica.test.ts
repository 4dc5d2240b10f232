// What the transcripts cannot say: the errors that a game sees, and values that only JavaScript has.

import assert from "node:assert/strict";
import { test } from "node:test";

import { readDescription } from "../src/description.js";
import { EarshotError, type Fields, Prediction, Replica, type Scene } from "../src/index.js";
import { decodeText, encodeText } from "../src/text.js";
import { type Game, step } from "./frames.js";
import { firstGame } from "./game.js";

const game = firstGame();

function started(): Replica {
  const replica = new Replica();
  game.start(replica);
  return replica;
}

/** Returns seeded whole numbers below a bound. */
function seeded(seed: number): (below: number) => number {
  return (below) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}

test("before the schema has arrived, nothing is held or sent", async () => {
  const replica = new Replica();
  replica.advance(16);
  assert.deepEqual(
    [replica.ready, replica.acknowledge(), replica.drawn("walker"), replica.all("walker"), replica.tick],
    [false, undefined, new Map(), new Map(), 0],
  );
  assert.throws(() => replica.sendInput({}), { code: "not-connected" });
  await assert.rejects(replica.request("craft", {}), { code: "not-connected" });
});

test("a replica with no types reads and sends by the server's names", () => {
  const replica = started();
  assert.deepEqual([...replica.all("walker").keys()], [replica.followed]);
  assert.equal(replica.get("walker", replica.followed)?.x, 95);
  assert.equal(replica.get("cart", replica.followed), undefined);
  assert.equal(replica.sendInput({ push: 1 }), 1);
  assert.throws(() => replica.sendInput({ psuh: 1 }), { code: "range", message: /no field "psuh"/ });
  assert.throws(() => replica.upload("film", {}, new Uint8Array()), { code: "schema", message: /film/ });
  assert.throws(() => replica.upload("file", {}, new Uint8Array(4097)), { code: "range" });
});

test("a bad input is named, and takes no number", () => {
  const replica = started();
  for (const input of [{ push: 1.06 }, { push: NaN }, { push: "1" }, { push: 1n }, { fire: 1 }] satisfies Fields[]) {
    assert.throws(() => replica.sendInput(input), { code: "range", message: new RegExp(`^move.${Object.keys(input)[0]} must be`) });
  }
  assert.equal(replica.sendInput({ push: 1.04 }), 1);
});

test("each refusal of a packet has its code", () => {
  const replica = new Replica();
  const used = game.start(replica);
  const packet = game.packets[used];
  assert.equal(replica.apply(game.packets[used - 1]), false);
  assert.throws(() => replica.apply(packet.subarray(0, 4)), { name: "EarshotError", code: "malformed" });
  assert.throws(() => replica.apply(packet.with(0, (packet[0] & 0xf0) | 1)), { code: "version" });
  assert.throws(() => replica.apply(new Uint8Array(65536).fill(2)), { code: "malformed" });
  assert.equal(replica.apply(packet), true);

  const small = new Replica(undefined, { entityLimit: 1 });
  assert.throws(() => game.start(small), { code: "limit" });
  assert.equal(small.size, 0);
});

test("settings that make no sense are refused", () => {
  for (const options of [{ budget: 0 }, { entityLimit: NaN }, { renderDelay: -1 }])
    assert.throws(() => new Replica(undefined, options), { code: "usage" });
});

test("a handler that throws is reported, and the packet is still applied whole", (t) => {
  const replica = new Replica();
  const reported: (() => void)[] = [];
  const entered: string[] = [];
  for (const kind of ["walker", "cart"]) {
    replica.onKind(kind, {
      enter: () => {
        entered.push(kind);
        replica.apply(game.packets[0]);
      },
    });
  }
  const mock = t.mock.method(globalThis, "queueMicrotask", (task: () => void) => reported.push(task));
  game.start(replica);
  mock.mock.restore();
  assert.deepEqual([entered, replica.size, reported.length], [["walker", "cart"], 2, 2]);
  for (const task of reported) assert.throws(task, { code: "usage", message: /from a handler/ });
});

test("a game cannot change a prediction through what it is handed", () => {
  const replica = new Replica<Game>();
  let kept: Scene<Game> | undefined;
  const prediction = new Prediction(replica, {
    step: (scene, input) => {
      kept = scene;
      step(scene, input);
    },
  });
  prediction.predict("walker");
  game.start(replica);
  prediction.send({ push: -1, fire: false, jump: false });
  for (const walker of [prediction.logical("walker", replica.followed), prediction.drawn("walker").get(replica.followed)]) {
    assert.equal(walker?.x, 94);
    walker.x = 0;
  }
  assert.throws(() => kept?.edit("walker", replica.followed), { code: "usage" });
  assert.equal(prediction.logical("walker", replica.followed)?.x, 94);
  assert.deepEqual(prediction.drawn("cart"), replica.drawn("cart"));
});

test("any bytes come back from a string, and UTF-8 is read as such", () => {
  const random = seeded(1);
  const edges = [0, 0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbb, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5];
  const count = { valid: 0, invalid: 0 };
  for (let n = 0; n < 50_000; n++) {
    const bytes = Uint8Array.from({ length: random(6) }, () => edges[random(edges.length)]);
    const lossy = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    const valid = Buffer.from(lossy).equals(bytes);
    count[valid ? "valid" : "invalid"]++;
    assert.deepEqual(encodeText(decodeText(bytes)), bytes);
    assert.equal(decodeText(bytes) === lossy, valid);
  }
  assert(count.valid > 0 && count.invalid > 0);
  assert.deepEqual(encodeText("𐂀"), new TextEncoder().encode("𐂀")); // its second half is among the escapes
});

test("a damaged description is read or refused, and nothing else", () => {
  const random = seeded(2);
  const count = { read: 0, refused: 0 };
  for (let n = 0; n < 5000; n++) {
    const bytes = game.description.slice();
    for (let flips = 1 + random(3); flips > 0; flips--) bytes[random(bytes.length)] ^= 1 << random(8);
    try {
      readDescription(bytes);
      count.read++;
    } catch (error) {
      assert(error instanceof EarshotError, error as Error);
      count.refused++;
    }
  }
  assert(count.read > 0 && count.refused > 0);
});
