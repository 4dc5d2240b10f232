// Times applying a packet of 300 updates and drawing them, on the packets of internal/protocol/cmd/workload.

import assert from "node:assert/strict";

import { Replica } from "../src/index.js";
import { fromHex, readSteps, transcribe } from "../test/steps.js";

const warmUp = 200;
const population = 300;
const rounds = 5;
const packets = readSteps(transcribe("workload", "workload")).map(({ argument }) => fromHex(argument));

/** Returns the mean milliseconds of one packet. */
function round(): number {
  const replica = new Replica();
  let began = 0;
  let drawn = 0;
  for (const [i, packet] of packets.entries()) {
    if (i === warmUp) [began, drawn] = [performance.now(), 0];
    replica.apply(packet);
    replica.advance(replica.tickInterval);
    drawn += replica.drawn("player").size;
  }
  const mean = (performance.now() - began) / (packets.length - warmUp);
  assert.equal(drawn, population * (packets.length - warmUp));
  return mean;
}

const means = Array.from({ length: rounds }, round).sort((a, b) => a - b);
console.log(`${means[rounds >> 1].toFixed(3)} ms a packet, the median of ${means.map((ms) => ms.toFixed(3)).join(", ")}`);
