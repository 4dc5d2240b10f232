// A difference: an entity's new state, coded against up to three acknowledged ones.

import { len, type Reader, signed, unzigzag } from "./bits.js";
import { malformed } from "./errors.js";
import { type Lane, shows } from "./layout.js";
import { readLane } from "./state.js";
import { packetWindow, type Position } from "./stream.js";
import type { Sample, Track } from "./track.js";

const { abs, floor, max, min } = Math;

/** Weights, moves and spreads are in 4,096ths. */
const one = 4096;
const maxWeight = 2 ** 20;
const maxAge = 65535;
const maxTiming = 64;

export function readTiming(r: Reader, sample: { hold: number; jump: number }): void {
  if (!r.flag()) return;
  sample.hold = r.count(0, maxTiming);
  sample.jump = r.count(0, maxTiming);
}

/** Returns the place of the last sample at least `gap` ticks before the one at `from`, or −1 if the search fails. */
function baseline(samples: readonly Sample[], from: number, gap: number, p: Position): number {
  const { shape, tick } = samples[from];
  for (let i = from - 1; i >= 0; i--) {
    const s = samples[i];
    if (s.gone || s.shape !== shape || p.tick - s.tick >= p.history || p.seq - s.seq >= packetWindow) break;
    if (s.tick + gap <= tick) return i;
  }
  return -1;
}

/** Reads what follows a difference's gap, up to the source of its collections. */
export function readDifference(r: Reader, track: Track, p: Position, flagged: boolean): Sample {
  const { samples, layout } = track;
  const first = track.upTo(p.base);
  const a = samples[first];
  const age = r.atMost(p.tick - a.tick, maxAge);
  const sample = track.draft(p, a, a.shape);
  if (flagged && r.flag()) {
    readTiming(r, sample);
    for (const lane of layout.lanes) if (shows(a.shape, lane) && r.flag()) readChange(r, lane, sample, sample.hold || age, 2);
    return sample;
  }

  const second = baseline(samples, first, 1 + (age >> 2), p);
  if (second < 0) malformed("it predicts from a state that is not held");
  const third = baseline(samples, second, 3, p);
  const b = samples[second];
  const c = third < 0 ? b : samples[third];
  const ab = a.tick - b.tick;
  const bc = b.tick - c.tick;
  const slope = min(floor((one * age) / ab), maxWeight);
  const reach = one * age * (age + ab);
  let newer = floor(reach / (ab * (ab + bc)));
  let older = floor(reach / (bc * (ab + bc))); // infinite with no third baseline
  if (max(newer, older) > maxWeight) {
    newer = slope >> 2;
    older = 0;
  }

  let totalBend = 0;
  for (const lane of layout.lanes) {
    if (!lane.smooth || lane.angular) continue; // the codes of a hidden lane are all 0
    const { at, width } = lane;
    totalBend += abs(signed(a.codes[at] - b.codes[at], width) * newer - signed(b.codes[at] - c.codes[at], width) * older);
  }
  const curved = totalBend > 2 * (newer + older) && r.flag();
  const sharedSpread = curved ? floor(totalBend / 8) + 128 * age * age : floor(totalBend / 4) + floor(totalBend / 32) + 2048 * age;

  for (const lane of layout.lanes) {
    if (!shows(a.shape, lane)) continue;
    const { at, width } = lane;
    if (!lane.smooth || (a.codes[at] === b.codes[at] && b.codes[at] === c.codes[at])) {
      if (flagged && r.flag()) readChange(r, lane, sample, age, 0);
      continue;
    }
    const step = signed(a.codes[at] - b.codes[at], width);
    const line = step * slope;
    const bend = step * newer - signed(b.codes[at] - c.codes[at], width) * older;
    const move = curved && !lane.angular ? line + bend : line;
    const spread = lane.angular ? angularSpread(width, age, line, bend, curved) : sharedSpread;
    const residual = readRice(r, lane, len(floor(spread / one)));
    add(r, lane, sample, floor((move + one / 2) / one) + unzigzag(residual));
  }
  return sample;
}

function angularSpread(width: number, age: number, line: number, bend: number, curved: boolean): number {
  const least = age * (1 << min(width, 16));
  return curved ? floor(abs(bend) / 2) + floor(least / 8) : floor((3 * (abs(line) + abs(bend))) / 8) + least;
}

/** Reads a lane that was not moving, and has changed in the last `ticks`. */
function readChange(r: Reader, lane: Lane, sample: Sample, ticks: number, extraOrder: number): void {
  if (lane.smooth) {
    const extra = lane.angular ? max(0, min(lane.width, 16) - 10) : extraOrder;
    add(r, lane, sample, unzigzag(readRice(r, lane, len(ticks) + extra) + 1));
  } else if (lane.text >= 0 || lane.width <= 4) {
    readLane(r, lane, sample);
  } else {
    add(r, lane, sample, unzigzag(Number(BigInt.asUintN(33, r.wideCount(lane.width >> 2) + 1n))));
  }
}

function readRice(r: Reader, lane: Lane, order: number): number {
  return r.rice(max(min(order, lane.width - 1), 0), lane.mask);
}

function add(r: Reader, lane: Lane, sample: Sample, d: number): void {
  sample.codes[lane.at] = r.atMost(((sample.codes[lane.at] + d) & lane.mask) >>> 0, lane.max);
}
