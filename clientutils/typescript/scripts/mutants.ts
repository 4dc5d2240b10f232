// The worker of mutate.ts. It plays each mutant the cases in which that would decide otherwise, shortest first.

import { parentPort, workerData } from "node:worker_threads";

import { readSteps, type Step } from "../test/steps.js";

export interface Job {
  readonly mutants: number;
  readonly from: number;
  /** The most decisions in the cases that one mutant is played, after its first. */
  readonly budget: number;
  /** What an earlier worker found. */
  cases?: Case[];
}

/** The steps of one client. */
interface Case {
  readonly path: string;
  readonly steps: Step[];
  /** How many decisions the sound client makes, and which mutants would differ in one. */
  decisions: number;
  readonly differs: Uint8Array;
}

/** The cases, and then a word for each mutant. */
export type Verdict = Case[] | "killed" | "no case differs" | "no result differs" | "not played in full";

const job = workerData as Job;
let active = -1;
let decisions = 0;
let mostDecisions = Infinity;
let differs: Uint8Array = new Uint8Array(job.mutants);
let failures = 0;

function decide(mutant: number, sound: boolean): boolean {
  if (active < 0) differs[mutant] = 1;
  return mutant === active ? !sound : sound;
}

function count(): void {
  if (++decisions > mostDecisions) throw new Error("it does not end");
}

Object.assign(globalThis, {
  mutatedCondition(first: number, value: unknown): boolean {
    count();
    return value ? decide(first + 1, true) : decide(first, false);
  },
  mutatedOrder(mutant: number, a: number | bigint, order: string, b: number | bigint): boolean {
    count();
    return a <= b && a >= b ? decide(mutant, order.length === 2) : order.startsWith("<") ? a < b : a > b;
  },
});
process.on("uncaughtException", () => failures++); // from a handler

const { golden, play } = await import("../test/transcript.js");

async function passes({ path, steps }: Case): Promise<boolean> {
  decisions = failures = 0;
  await play(path, true, steps).catch(() => failures++);
  await new Promise(setImmediate);
  return failures === 0;
}

/** Leaves out the transcript of a million steps. */
async function findCases(): Promise<Case[]> {
  const cases: Case[] = [];
  for (const path of golden.filter((name) => !name.endsWith("long.txt"))) {
    let description = "";
    for (const step of readSteps(path)) {
      if (step.verb === "new") {
        description = step.argument || description;
        cases.push({ path, steps: [{ ...step, argument: description }], decisions: 0, differs: new Uint8Array(job.mutants) });
      } else {
        cases[cases.length - 1].steps.push(step);
      }
    }
  }
  for (const c of cases) {
    ({ differs } = c);
    if (!(await passes(c))) {
      process.removeAllListeners("uncaughtException");
      throw new Error(`${c.path}:${c.steps[0].line} fails with no mutation`);
    }
    c.decisions = decisions;
  }
  return cases.sort((a, b) => a.decisions - b.decisions);
}

async function judge(cases: readonly Case[]): Promise<Verdict> {
  const differing = cases.filter((c) => c.differs[active]);
  let spent = 0;
  for (const [i, c] of differing.entries()) {
    spent += c.decisions;
    if (i > 0 && spent > job.budget) return "not played in full";
    mostDecisions = 3 * c.decisions + 100_000;
    if (!(await passes(c))) return "killed";
  }
  return differing.length > 0 ? "no result differs" : "no case differs";
}

const cases = job.cases ?? (await findCases());
parentPort?.postMessage(cases);
for (active = job.from; active < job.mutants; active++) parentPort?.postMessage(await judge(cases));
