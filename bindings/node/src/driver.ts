// Steps one turn to its end, and does what each step asks.
import { addon, listeners, makeError, Step } from "./addon.js";
import { Alarm, now } from "./alarm.js";
import type { Failure, FinalMessage, Preview } from "./data.js";
import { encodeJson } from "./encode.js";
import { EventChannel, parseEvents } from "./events.js";
import type { Adviser, Question } from "./hooks.js";
import type { TransportOptions } from "./options.js";
import { Exchange } from "./transport.js";

/** Two members each repeat all of an answer's text and are seldom read, so they are parsed late. */
function withLazyMembers(lean: FinalMessage, fullJson: Buffer): FinalMessage {
  let full: FinalMessage | undefined;
  const parse = () => (full ??= JSON.parse(fullJson.toString()) as FinalMessage);
  for (const name of ["blocks", "message"] as const) {
    const set = (value: unknown) => Object.assign(parse(), { [name]: value });
    Object.defineProperty(lean, name, {
      get: () => parse()[name],
      set,
      enumerable: true,
      configurable: true,
    });
  }
  return lean;
}

export class Driver {
  /** The turn goes on only as fast as these are read, until `stopPacing()`. */
  readonly events: EventChannel;
  readonly ring: () => void;
  /** What the turn borrows, which must not be collected as garbage before it. */
  readonly borrowed: object;

  /** It is undefined once the turn is freed, when its number may be another's. */
  #turn: number | undefined;
  readonly #transport: TransportOptions;
  readonly #adviser: Adviser;
  readonly #alarm = new Alarm();
  #isPaced = true;
  #exchange: Exchange | undefined;
  #hooksAbort: AbortController | undefined;
  #cancelReason: unknown;
  #hookFailure: { error: unknown } | undefined;

  constructor(turn: number, borrowed: object, transport: TransportOptions, adviser: Adviser) {
    this.#turn = turn;
    this.borrowed = borrowed;
    this.#transport = transport;
    this.#adviser = adviser;
    this.ring = this.#alarm.ring;
    this.events = new EventChannel(this.ring);
  }

  get isPaced(): boolean {
    return this.#isPaced;
  }

  stopPacing(): void {
    this.#isPaced = false;
    this.ring();
  }

  cancel(reason?: unknown): void {
    if (this.#turn === undefined) return;
    this.#cancelReason ??= reason;
    addon.cancel(this.#turn);
    this.stopPacing();
  }

  interrupt(): void {
    if (this.#turn === undefined) return;
    addon.interrupt(this.#turn);
    this.stopPacing();
  }

  preview(block: number): Preview | undefined {
    return this.#turn === undefined
      ? undefined
      : (JSON.parse(addon.preview(this.#turn, block)) as Preview);
  }

  /** Runs the turn, and frees it. */
  async run(): Promise<FinalMessage> {
    const turn = this.#turn as number;
    listeners.set(turn, this);
    try {
      // The caller's fetch and hooks must not run before the caller has the turn.
      await Promise.resolve();
      for (;;) {
        // A response is judged only once its events are read, so leaving a loop is never too late.
        this.#passEventsOn(turn);
        if (this.#isPaced && !this.events.isDrained) await this.#alarm.sleep();
        else if (this.#step(turn) === Step.Done) return this.#conclude(turn);
        else await this.#alarm.sleep(addon.deadline(turn));
      }
    } finally {
      this.#turn = undefined;
      listeners.delete(turn);
      this.#alarm.stop();
      this.#exchange?.drop();
      addon.releaseTurn(turn);
      this.#hooksAbort?.abort();
    }
  }

  #passEventsOn(turn: number): void {
    const records = addon.takeEvents(turn);
    if (records !== undefined) this.events.add(parseEvents(records));
  }

  #step(turn: number): Step {
    const step = addon.step(turn, now());
    if (step === Step.Receive) this.#exchange?.readMore();
    else this.#exchange?.drop();
    if (step === Step.Send) this.#exchange = new Exchange(turn, this.#transport, this.ring);
    this.#passEventsOn(turn);

    const question = step === Step.Wait ? addon.question(turn) : undefined;
    if (question !== undefined) void this.#answer(turn, JSON.parse(question) as Question);
    return step;
  }

  async #answer(turn: number, question: Question): Promise<void> {
    const { signal } = (this.#hooksAbort ??= new AbortController());
    try {
      const answer = encodeJson(
        await this.#adviser.answer(question, { signal }, () => addon.body(turn)),
      );
      if (!signal.aborted) addon.answer(turn, answer);
    } catch (error) {
      this.#hookFailure = { error };
      this.cancel();
    }
  }

  #conclude(turn: number): FinalMessage {
    const outcome = JSON.parse(addon.outcome(turn)) as FinalMessage | Failure;
    if (outcome.outcome === "committed") {
      const parsed = this.#adviser.parse(outcome);
      if (parsed !== undefined) outcome.parsed = parsed;
      return withLazyMembers(outcome, addon.fullOutcome(turn));
    }
    if (this.#hookFailure) throw this.#hookFailure.error;
    throw makeError(addon.errorClass(turn), outcome.error.message, {
      failure: outcome,
      cause: this.#cancelReason ?? this.#exchange?.error,
    });
  }
}
