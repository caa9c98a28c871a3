import type { TurnEvent } from "./data.js";

type Next = IteratorResult<TurnEvent, undefined>;

/** Reads what the addon's takeEvents() gives. ../addon/turn.h has the format. */
export function parseEvents(records: string): TurnEvent[] {
  const events: TurnEvent[] = [];
  let whole: TurnEvent | undefined;
  for (let start = 0, end; start < records.length; start = end + 1) {
    end = records.indexOf("\0", start);
    if (records[start] === "+")
      events.push({ ...whole, text: records.slice(start + 1, end) } as TurnEvent);
    else events.push((whole = JSON.parse(records.slice(start, end)) as TurnEvent));
  }
  return events;
}

/** Carries a turn's events to the one loop that reads them. */
export class EventChannel {
  readonly #onDrained: () => void;
  #events: TurnEvent[] = [];
  #taken = 0;
  #readers: ((next: Next | Promise<Next>) => void)[] = [];
  #ending: (() => Promise<Next>) | undefined;

  constructor(onDrained: () => void) {
    this.#onDrained = onDrained;
  }

  /** Whether the loop has dealt with every event so far, and waits for another. */
  get isDrained(): boolean {
    return this.#readers.length > 0;
  }

  add(events: TurnEvent[]): void {
    if (this.#ending) return;
    if (this.#taken === this.#events.length) {
      this.#events = events;
      this.#taken = 0;
    } else {
      for (const event of events) this.#events.push(event);
    }
    this.#serveReaders();
  }

  /** After the last event, the loop learns how `outcome` has settled. */
  end(outcome: Promise<unknown>): void {
    if (this.#ending) return;
    this.#ending = async () => {
      this.#ending = () => Promise.resolve({ done: true, value: undefined });
      await outcome;
      return { done: true, value: undefined };
    };
    this.#serveReaders();
  }

  /** Drops the events that have not been read, since the loop has been left. */
  abandon(): void {
    this.#taken = this.#events.length;
    this.#ending = undefined;
    this.end(Promise.resolve());
  }

  next(): Promise<Next> {
    const value = this.#events[this.#taken];
    if (value) {
      this.#taken++;
      return Promise.resolve({ done: false, value });
    }
    if (this.#ending) return this.#ending();
    this.#onDrained();
    return new Promise((resolve) => this.#readers.push(resolve));
  }

  #serveReaders(): void {
    while (this.isDrained) {
      const value = this.#events[this.#taken];
      if (value) this.#taken++;
      const next = value ? ({ done: false, value } as const) : this.#ending?.();
      if (!next) return;
      this.#readers.shift()?.(next);
    }
  }
}
