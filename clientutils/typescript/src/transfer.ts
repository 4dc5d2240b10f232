import { EarshotError } from "./errors.js";
import type { Transfer } from "./types.js";

/** A payload on its way, in either direction. */
export class Payload implements Transfer {
  readonly done: Promise<Uint8Array>;
  /** Its last progress, once it is over. */
  #final: number | undefined;
  #resolve!: (data: Uint8Array) => void;
  #reject!: (error: EarshotError) => void;
  readonly #measure: () => number;
  readonly #tellServer: () => void;

  constructor(
    readonly size: number,
    measure: () => number,
    tellServer: () => void,
  ) {
    this.#measure = measure;
    this.#tellServer = tellServer;
    this.done = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.done.catch(() => undefined); // a game that cancels one need not wait for it
  }

  get progress(): number {
    return this.#final ?? Math.min(this.#measure(), this.size);
  }

  cancel(): void {
    if (this.#final !== undefined) return;
    this.fail(new EarshotError("cancelled", "the transfer was cancelled"));
    this.#tellServer();
  }

  succeed(data: Uint8Array): void {
    this.#final ??= this.size;
    this.#resolve(data);
  }

  fail(error: EarshotError): void {
    this.#final = this.progress;
    this.#reject(error);
  }
}
