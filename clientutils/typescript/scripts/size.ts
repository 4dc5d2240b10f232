// Prints the client's size, minified and gzipped, and fails if the whole has outgrown its limit.

import { gzipSync } from "node:zlib";

import { buildSync } from "esbuild";

const limit = 26_000;

function size(exports: string): number {
  const stdin = { contents: `export ${exports} from "./dist/index.js"`, resolveDir: "." };
  const [{ contents }] = buildSync({ stdin, bundle: true, minify: true, format: "esm", write: false }).outputFiles;
  const bytes = gzipSync(contents, { level: 9 }).length;
  console.log(`${bytes} bytes: ${exports}`);
  return bytes;
}

size("{ Replica }");
size("{ Replica, Connection, webSocket, webTransport }");
if (size("*") > limit) throw new Error(`the client is over ${limit} bytes`);
