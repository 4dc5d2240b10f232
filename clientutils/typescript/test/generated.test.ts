import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { match } from "../src/binding.js";
import { Reader, Writer } from "../src/bits.js";
import { decode } from "../src/decode.js";
import { readDescription } from "../src/description.js";
import { encode } from "../src/encode.js";
import { readValue, writeValue } from "../src/state.js";
import { root } from "./steps.js";

test("every awkward name is an ordinary property, in both directions", () => {
  const source = readFileSync(join(root, "replicate/cmd/earshot/internal/generate/testdata/hostile.ts"), "utf8");
  const [, description] = /description: "(.*)"/.exec(source) ?? assert.fail("it has no description");
  const { kinds, events, calls } = match(readDescription(Buffer.from(description, "base64")));
  const names = new Set<string>();
  for (const b of [...kinds, ...events, ...calls]) {
    assert(b);
    const value = decode(b, b.layout.defaults);
    assert.equal(Object.getPrototypeOf(value), Object.prototype);
    assert.deepEqual(new Set(Object.keys(value)), new Set(b.layout.fields.map((f) => f.name)));
    for (const name of Object.keys(value)) names.add(name);
    for (const sent of kinds.includes(b) ? [] : [value, {}]) {
      const w = new Writer();
      writeValue(w, b.layout, encode(b, sent));
      assert.deepEqual(decode(b, readValue(new Reader(w.finish()), b.layout)), value);
    }
  }
  assert(names.has("__proto__") && names.has("constructor") && names.has(""));
});
