// Shows which branches of the format the golden transcripts decide. It prints each mutant of the
// client that passes them all. Name some of the modules below to mutate only those.
// With --quick, a mutant is played only its shortest cases.
//
// A condition, or one side of && or ||, has two mutants: always true, and always false. A comparison
// of order has another, which differs only when its sides are equal.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";

import ts from "typescript";

import type { Job, Verdict } from "./mutants.js";

const format = `binding bits channel core decode description encode events inputs layout motion packet
  quantize receiver section sender session state store stream text track`.split(/\s+/);

const { values: flags, positionals: named } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const { SyntaxKind: Syntax, factory } = ts;
const shifted = new Map([
  [Syntax.LessThanToken, "<"],
  [Syntax.LessThanEqualsToken, "<="],
  [Syntax.GreaterThanToken, ">"],
  [Syntax.GreaterThanEqualsToken, ">="],
]);
const mutants: string[] = [];

function isLogical(node: ts.Node): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && [Syntax.AmpersandAmpersandToken, Syntax.BarBarToken].includes(node.operatorToken.kind);
}

/** Reports whether only the truth of an expression matters. */
function isCondition(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isIfStatement(parent)) return parent.expression === node;
  if (ts.isConditionalExpression(parent)) return parent.condition === node;
  return (isLogical(parent) || ts.isParenthesizedExpression(parent)) && isCondition(parent);
}

function isComparison(node: ts.Node): boolean {
  if (!ts.isBinaryExpression(node)) return ts.isPrefixUnaryExpression(node) && node.operator === Syntax.ExclamationToken;
  const { kind } = node.operatorToken;
  return shifted.has(kind) || kind === Syntax.EqualsEqualsEqualsToken || kind === Syntax.ExclamationEqualsEqualsToken;
}

/** Routes each decision through a hook of mutants.ts, so that one build holds every mutant. */
function instrument(context: ts.TransformationContext): ts.Transformer<ts.SourceFile> {
  return (file) => {
    const hook = (node: ts.Node, name: string, changes: string[], ...args: ts.Expression[]): ts.Expression => {
      const place = `${file.fileName}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
      const first = mutants.length;
      mutants.push(...changes.map((change) => `${place}: ${node.getText().replace(/\s+/g, " ")} ${change}`));
      return factory.createCallExpression(factory.createIdentifier(name), undefined, [factory.createNumericLiteral(first), ...args]);
    };
    const visit = (node: ts.Node): ts.Node => {
      let result = ts.visitEachChild(node, visit, context);
      if (!ts.isExpression(node) || node.pos < 0 || isLogical(node) || ts.isParenthesizedExpression(node)) return result;
      const order = ts.isBinaryExpression(result) && shifted.get(result.operatorToken.kind);
      if (order && ts.isBinaryExpression(result)) {
        result = hook(node, "mutatedOrder", ["is off by one"], result.left, factory.createStringLiteral(order), result.right);
      }
      const decides = isCondition(node) || (isComparison(node) && isLogical(node.parent));
      return decides ? hook(node, "mutatedCondition", ["is always true", "is always false"], result as ts.Expression) : result;
    };
    return ts.visitEachChild(file, visit, context);
  };
}

// The copy lies beside build, so that it finds the checkout in the same place.
const path = (relative: string): string => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
for (const folder of ["src", "test", "scripts"]) cpSync(path(`build/${folder}`), path(`mutated/${folder}`), { recursive: true });
for (const name of named.length > 0 ? named : format) {
  const { outputText } = ts.transpileModule(readFileSync(path(`src/${name}.ts`), "utf8"), {
    fileName: `${name}.ts`,
    compilerOptions: { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.ES2022 },
    transformers: { before: [instrument] },
  });
  writeFileSync(path(`mutated/src/${name}.js`), outputText);
}

let judged = 0;
let survived = 0;
const job: Job = { mutants: mutants.length, from: 0, budget: flags.quick ? 600_000 : Infinity };
while (judged < mutants.length) {
  await new Promise<void>((resolve, reject) => {
    const worker = new Worker(path("mutated/scripts/mutants.js"), {
      workerData: { ...job, from: judged },
      resourceLimits: { maxOldGenerationSizeMb: 1024 },
    });
    worker.on("message", (verdict: Verdict) => {
      if (typeof verdict === "object") {
        job.cases = verdict;
        return;
      }
      if (verdict !== "killed") {
        survived++;
        console.log(`${mutants[judged]} (${verdict})`);
      }
      judged++;
    });
    worker.on("error", (error) => {
      if (job.cases)
        judged++; // it ran out of memory
      else reject(error);
    });
    worker.on("exit", () => {
      resolve();
    });
  });
}
console.log(`${mutants.length} mutants: ${mutants.length - survived} killed, ${survived} survived`);
