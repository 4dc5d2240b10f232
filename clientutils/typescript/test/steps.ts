import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The checkout, from build/test. */
export const root = fileURLToPath(new URL("../../../../", import.meta.url));

/** Runs one of internal/protocol's commands, and returns the path of a file that holds its output. */
export function transcribe(name: string, command: string, ...flags: string[]): string {
  const path = fileURLToPath(new URL(`../${name}.txt`, import.meta.url));
  writeFileSync(path, execFileSync("go", ["run", `./internal/protocol/cmd/${command}`, ...flags], { cwd: root, maxBuffer: Infinity }));
  return path;
}

/** One unindented line of a transcript, with the lines under it. */
export interface Step {
  readonly line: number;
  readonly verb: string;
  readonly argument: string;
  readonly results: string[];
}

/** Splits off the first word. */
export function cut(text: string): [string, string] {
  const space = text.indexOf(" ");
  return space < 0 ? [text, ""] : [text.slice(0, space), text.slice(space + 1)];
}

export function readSteps(path: string): Step[] {
  const steps: Step[] = [];
  for (const [i, text] of readFileSync(path, "utf8").split(/\r?\n/).entries()) {
    if (text.startsWith("  ")) {
      steps[steps.length - 1].results.push(text.slice(2));
    } else if (text !== "" && !text.startsWith("#")) {
      const [verb, argument] = cut(text);
      steps.push({ line: i + 1, verb, argument, results: [] });
    }
  }
  return steps;
}

export function fromHex(hex: string): Uint8Array {
  return new Uint8Array(Buffer.from(hex.replaceAll(" ", ""), "hex"));
}

export function toHex(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("hex");
}
