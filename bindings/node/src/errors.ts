// The library says which class an error has. A hook's own exception is thrown as it is.
import type { Answer, Attempt, Failure, Fault, FaultKind, FinalMessage } from "./data.js";

/** Any error of settle's. */
export class SettleError extends Error {
  /** The fault that ended the turn, if the error is a turn's. */
  readonly fault: Fault | undefined;
  /** Each request that the turn made, and how it ended. */
  readonly attempts: Attempt[];

  constructor(message: string, options?: { cause?: unknown; failure?: Failure }) {
    super(message, options?.cause === undefined ? undefined : { cause: options.cause });
    this.name = new.target.name;
    this.fault = options?.failure?.error;
    this.attempts = options?.failure?.attempts ?? [];
  }
}

/** An argument or an option is wrong, a key is missing, or the conversation is closed. */
export class UsageError extends SettleError {}

/** There is no such history, conversation or turn. */
export class NotFoundError extends SettleError {}

/** The turn was cancelled, and its conversation is as it was. `cause` is the signal's reason. */
export class CancelledError extends SettleError {}

/** `run()` has taken its `maxSteps`. The last calls are open, so `run()` can go on from them. */
export class StepLimitError extends SettleError {
  /** The last answer, whose calls have not been run. */
  readonly answer: FinalMessage;

  constructor(steps: number, answer: FinalMessage) {
    super(`the model still calls tools after ${steps} steps`);
    this.answer = answer;
  }
}

/** The history is damaged, full, read-only or not settle's. */
export class StoreError extends SettleError {
  /** The answer that was paid for but not stored, if there is one. It shows no calls. */
  readonly unstored: Answer | undefined;

  constructor(message: string, options?: { cause?: unknown; failure?: Failure }) {
    super(message, options);
    this.unstored = options?.failure?.unstored;
  }
}

/** Another writer changed the conversation first, or a name is taken. */
export class ConflictError extends StoreError {}

/** The history stayed locked or out of reach for its whole timeout. */
export class BusyError extends StoreError {}

/** A turn got no valid answer, even after recovery. */
export class FaultError extends SettleError {
  declare readonly fault: Fault;

  get kind(): FaultKind {
    return this.fault.kind;
  }

  /** The HTTP status of the last response. */
  get status(): number | null {
    return this.fault.status;
  }

  /** The server's code or type for the error. */
  get code(): string | null {
    return this.fault.code;
  }

  /** The server's id for the request, to quote to its provider. */
  get requestId(): string | null {
    return this.fault.request_id;
  }
}

/** The server rejected the key, or the account cannot be charged. */
export class AuthError extends FaultError {}

/** Requests came too fast, or an allowance is spent. */
export class RateLimitError extends FaultError {}

/** The server failed, or is overloaded. */
export class ServerError extends FaultError {}

/** There was no connection, or it broke. `cause` is what `fetch` threw. */
export class NetworkError extends FaultError {}

/** The server stalled, or a timeout passed. */
export class TimeoutError extends FaultError {}

/** The server rejected the request, or has no such model. */
export class BadRequestError extends FaultError {}

/** The model, or its filter, declined to answer. */
export class RefusalError extends FaultError {}

/** The validate hook, or a Standard Schema, turned the answer down. */
export class VetoError extends FaultError {}

/** The answer is malformed, empty or unfinished, or does not fit its tools or its schema. */
export class AnswerError extends FaultError {}
