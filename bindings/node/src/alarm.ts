import { beginWait, endWait } from "./addon.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const origin = performance.timeOrigin;

/** Milliseconds since the Unix epoch, on a clock that never goes back. */
export function now(): number {
  return origin + performance.now();
}

/** Lets a turn sleep until something happens or its deadline comes. It may wake early. */
export class Alarm {
  #wake: (() => void) | undefined;
  #isHolding = false;
  #timer: NodeJS.Timeout | undefined;
  #timerDue = Infinity;

  /** Without a deadline it waits for the caller's own code, so it does not keep the process alive. */
  sleep(deadline?: number): Promise<void> {
    if (deadline !== undefined) {
      // Each read moves the deadline on, and a timer that is early costs less than a new one.
      if (deadline < this.#timerDue) this.#setTimer(deadline);
      this.#isHolding = true;
      beginWait();
    }
    return new Promise((resolve) => (this.#wake = resolve));
  }

  readonly ring = (): void => {
    if (this.#isHolding) endWait();
    this.#isHolding = false;
    this.#wake?.();
    this.#wake = undefined;
  };

  stop(): void {
    clearTimeout(this.#timer);
  }

  #setTimer(deadline: number): void {
    const onTime = () => {
      this.#timerDue = Infinity;
      // If the loop was blocked, bytes may be waiting. They are read first, so this is no stall.
      setImmediate(this.ring);
    };
    clearTimeout(this.#timer);
    this.#timerDue = deadline;
    this.#timer = setTimeout(
      onTime,
      Math.min(Math.max(Math.ceil(deadline - now()), 0), LONGEST_TIMER_MS),
    ).unref();
  }
}
