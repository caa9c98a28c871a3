/// <reference lib="esnext.disposable" preserve="true" />
import type { FinalMessage, Preview, TurnEvent } from "./data.js";
import type { Driver } from "./driver.js";
import { CancelledError, UsageError } from "./errors.js";
import type { TurnOptions } from "./options.js";
import { onAbort, type Scope } from "./scope.js";

type Signals = Pick<TurnOptions, "signal" | "interrupt">;

interface Running {
  driver: Driver;
  outcome: Promise<FinalMessage>;
}

// A turn that waits for a loop that has gone would keep its connection and its history for ever.
const garbage = new FinalizationRegistry<Driver>((driver) => {
  if (driver.isPaced) driver.cancel();
});

/** It stands apart from the class so that nothing in it keeps a Turn from being collected. */
function run(driver: Driver, scope: Scope, { signal, interrupt }: Signals): Running {
  const stop = () => {
    driver.cancel();
    return outcome;
  };
  const listening = [
    onAbort(signal, () => driver.cancel(signal?.reason)),
    onAbort(interrupt, () => driver.interrupt()),
  ];
  const outcome = driver.run().finally(() => {
    for (const stopListening of listening) stopListening();
    scope.remove(stop);
    garbage.unregister(driver);
  });
  const endEvents = () => driver.events.end(outcome);

  scope.add(stop);
  outcome.then(endEvents, endEvents);
  return { driver, outcome };
}

/**
 * One answer on its way. It begins when it is first iterated or asked for its final message. While
 * it is iterated it waits for the loop, and leaving the loop early cancels it.
 */
export class Turn<Parsed = unknown> implements AsyncIterable<TurnEvent> {
  readonly #scope: Scope;
  readonly #makeDriver: () => Driver;
  readonly #signals: Signals;
  #running: Running | undefined;
  #isIterated = false;
  #isInterrupted = false;
  #cancellation: { reason: unknown } | undefined;

  /** @internal */
  constructor(scope: Scope, makeDriver: () => Driver, signals: Signals) {
    this.#scope = scope;
    this.#makeDriver = makeDriver;
    this.#signals = signals;
  }

  /** The turn's events. It throws what `finalMessage()` would, after the last of them. */
  [Symbol.asyncIterator](): AsyncIterator<TurnEvent, undefined> {
    if (this.#isIterated) throw new UsageError("a turn can be iterated only once");
    const { events } = this.#begin().driver;
    this.#isIterated = true;
    return {
      next: () => events.next(),
      return: async () => {
        events.abandon();
        await this[Symbol.asyncDispose]();
        return { done: true, value: undefined };
      },
    };
  }

  /** Runs the turn to its end, and gives its answer once that is on disk. */
  async finalMessage(): Promise<FinalMessage<Parsed>> {
    const { driver, outcome } = this.#begin();
    driver.stopPacing();
    return (await outcome) as FinalMessage<Parsed>;
  }

  /**
   * The arguments of the call in `block`, as far as they have come, which may be past the last event
   * that was read. It is undefined once the call is retracted or the turn has ended.
   */
  preview(block: number): Preview | undefined {
    try {
      return this.#running?.driver.preview(block);
    } catch (error) {
      if (error instanceof UsageError) return undefined;
      throw error;
    }
  }

  /** Ends the turn with a CancelledError, and commits nothing, unless its commit has begun. */
  cancel(reason?: unknown): void {
    this.#cancellation ??= { reason };
    this.#running?.driver.cancel(reason);
  }

  /** Stops the turn, and commits its prompt and its text so far with the stop "interrupted". */
  interrupt(): void {
    this.#isInterrupted = true;
    this.#running?.driver.interrupt();
  }

  /** Cancels the turn, unless it has ended or is interrupted, and waits for it to end. */
  async [Symbol.asyncDispose](): Promise<void> {
    const isInterrupted = this.#isInterrupted || this.#signals.interrupt?.aborted;
    if (!isInterrupted) this.cancel();
    await this.#running?.outcome.catch((error: unknown) => {
      // The caller is counting on the text of an interrupted turn.
      if (isInterrupted && !(error instanceof CancelledError)) throw error;
    });
  }

  #begin(): Running {
    if (this.#running) return this.#running;
    const driver = this.#makeDriver();
    if (this.#cancellation) driver.cancel(this.#cancellation.reason);
    if (this.#isInterrupted) driver.interrupt();
    garbage.register(this, driver, driver);
    return (this.#running = run(driver, this.#scope, this.#signals));
  }
}
