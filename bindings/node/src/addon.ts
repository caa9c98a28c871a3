// The addon, and waiting for it to ring. ../addon has what each function does.
import type { Failure } from "./data.js";
import * as errors from "./errors.js";

/** JSON, and then the bytes that it refers to by their index. */
export type Encoded = Uint8Array[];

/** What the host is to do next, in the order of settle_step. */
export enum Step {
  Send,
  Receive,
  Wait,
  Done,
}

interface Addon {
  version(): string;
  judge(request: Encoded): string;
  keepAlive(isWaiting: boolean): void;
  newConfig(json: Uint8Array): number;
  releaseConfig(config: number): void;
  openHistory(location: Uint8Array | null, mustExist: boolean, timeoutMs: number): number;
  closeHistory(history: number): number;
  queue(history: number, config: number, request: Encoded): number;
  hasEnded(job: number): boolean;
  collect(job: number): unknown;
  newTurn(history: number, config: number, conversation: Uint8Array, request: Encoded): number;
  releaseTurn(turn: number): void;
  step(turn: number, nowMs: number): Step;
  deadline(turn: number): number;
  cancel(turn: number): void;
  interrupt(turn: number): void;
  request(turn: number): string;
  body(turn: number): Buffer<ArrayBuffer>;
  setStatus(turn: number, status: number): void;
  addHeader(turn: number, name: Uint8Array, value: Uint8Array): void;
  feed(turn: number, bytes: Uint8Array): boolean;
  finish(turn: number): void;
  abort(turn: number, kind: Uint8Array, message: Uint8Array): void;
  takeEvents(turn: number): string | undefined;
  preview(turn: number, block: number): string;
  outcome(turn: number): string;
  fullOutcome(turn: number): Buffer;
  errorClass(turn: number): ErrorClass;
  question(turn: number): string | undefined;
  answer(turn: number, json: Uint8Array): void;
}

type ErrorClass = Exclude<keyof typeof errors, "StepLimitError">;

interface Module {
  start(newError: typeof makeError, onRing: (handle: number) => void): Addon;
}

/** Makes an error of the class that the library has named. */
export function makeError(
  name: ErrorClass,
  message: string,
  options?: { cause?: unknown; failure?: Failure },
): errors.SettleError {
  return new errors[name](message, options);
}

/** Who is told when a handle rings. It keeps alive whatever that handle borrows. */
export const listeners = new Map<number, { ring(): void }>();

function load(): Module {
  try {
    return module.require("./settle.node") as Module;
  } catch (cause) {
    const advice = "Install any library that is named there, or run `npm rebuild settle`.";
    throw new errors.SettleError(`settle cannot load its addon: ${String(cause)}\n${advice}`, {
      cause,
    });
  }
}

export const addon = load().start(makeError, (handle) => listeners.get(handle)?.ring());

let waits = 0;

/** The process stays alive from here to endWait(). With no wait it is free to exit. */
export function beginWait(): void {
  if (waits++ === 0) addon.keepAlive(true);
}

export function endWait(): void {
  if (--waits === 0) addon.keepAlive(false);
}

/** Waits for a job, and gives its result. `borrowed` is not collected as garbage meanwhile. */
export async function awaitJob(job: number, borrowed?: object): Promise<unknown> {
  beginWait();
  await new Promise<void>((resolve) => {
    const listener = {
      borrowed,
      ring() {
        if (addon.hasEnded(job)) resolve();
      },
    };
    listeners.set(job, listener);
  });
  listeners.delete(job);
  endWait();
  return addon.collect(job);
}
