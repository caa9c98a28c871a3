import { UsageError } from "./errors.js";

/** Stops something that is under way. Closing waits for a promise that it gives. */
type Stop = () => unknown;

/** What is under way in a conversation or in a history, so that closing it can stop all that. */
export class Scope {
  readonly #what: string;
  readonly #parent: Scope | undefined;
  readonly #stops = new Set<Stop>();
  #isClosed = false;

  constructor(what: string, parent?: Scope) {
    this.#what = what;
    this.#parent = parent;
  }

  get isClosed(): boolean {
    return this.#isClosed || (this.#parent?.isClosed ?? false);
  }

  requireOpen(): void {
    if (this.#isClosed) throw new UsageError(`the ${this.#what} is closed`);
    this.#parent?.requireOpen();
  }

  add(stop: Stop): void {
    this.#stops.add(stop);
    this.#parent?.add(stop);
  }

  remove(stop: Stop): void {
    this.#stops.delete(stop);
    this.#parent?.remove(stop);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([...this.#stops].map((stop) => stop()));
  }
}

/** Before anything is begun, since a turn that could not listen would never end. */
export function requireSignal(name: string, signal: AbortSignal | null | undefined): void {
  if (signal && typeof signal.addEventListener !== "function")
    throw new UsageError(`${name} must be an AbortSignal`);
}

/** Calls `fn` when a signal aborts, or at once if it has. Gives what stops listening. */
export function onAbort(signal: AbortSignal | null | undefined, fn: () => void): () => void {
  if (signal?.aborted) fn();
  else signal?.addEventListener("abort", fn, { once: true });
  return () => signal?.removeEventListener("abort", fn);
}
