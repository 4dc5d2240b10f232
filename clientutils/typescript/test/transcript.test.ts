import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";

import { playFrames } from "./frames.js";
import { transcribe } from "./steps.js";
import { golden, play } from "./transcript.js";

for (const path of golden) {
  test(`the golden ${basename(path)}`, async () => {
    assert((await play(path, true)).packets > 0);
    if (basename(path) !== "binding.txt") await play(path, false); // there the client's schema is not the server's
  });
}

test("random games, with damaged packets, give what they give in Go", async (t) => {
  const wanted = process.env.EARSHOT_PACKETS ?? "5000";
  const { packets, refused } = await play(transcribe("games", "transcribe", "-packets", wanted, "-"), true);
  assert(packets >= Number(wanted) && refused > packets / 100 && refused < packets / 2);
  t.diagnostic(`${packets} packets, ${refused} of them refused`);
});

test("the clock, the budget and prediction do what they do in Go", () => {
  const results = playFrames(transcribe("frames", "transcribe-frames"));
  const cases = {
    "a spawn confirmed": /^settled \d+ [1-9]/,
    "a spawn refused": /^settled \d+ 0/,
    "an event drawn": /^bang/,
    "a correction": /^stats \d+ [1-9]/,
  };
  for (const [name, pattern] of Object.entries(cases))
    assert(
      results.some((line) => pattern.test(line)),
      name,
    );
});
