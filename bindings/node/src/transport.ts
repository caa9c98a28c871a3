// One request over fetch. All that arrives goes to the turn's stream, which alone judges it.
import { addon } from "./addon.js";
import type { FaultKind } from "./data.js";
import { encodeString } from "./encode.js";
import type { TransportOptions } from "./options.js";

interface Dispatcher {
  dispatch(options: object, handler: object): boolean;
  readonly isMockActive?: boolean | undefined;
}

// Where each copy of undici, Node's own included, keeps what setGlobalDispatcher() was given.
function globalDispatcher(): Dispatcher {
  const shared = globalThis as Record<symbol, Dispatcher | undefined>;
  return (shared[Symbol.for("undici.globalDispatcher.1")] ??
    shared[Symbol.for("undici.globalDispatcher.2")]) as Dispatcher;
}

/**
 * Node's fetch gives up after five silent minutes, whatever the turn's own timeouts allow. And only
 * on HTTP/1.1 does aborting a stalled request close its connection, so that no retry uses it.
 */
function patient(dispatcher: () => Dispatcher): Dispatcher {
  return {
    dispatch: (options, handler) =>
      dispatcher().dispatch(
        { ...options, headersTimeout: 0, bodyTimeout: 0, allowH2: false },
        handler,
      ),
    get isMockActive() {
      return dispatcher().isMockActive;
    },
  };
}

/** A fetch of the caller's own may choose a dispatcher itself, such as a proxy, so it gets none. */
function chooseDispatcher({ fetch, fetchOptions }: TransportOptions): object {
  const given = fetchOptions?.dispatcher as Dispatcher | undefined;
  if (given) return { dispatcher: patient(() => given) };
  return fetch ? {} : { dispatcher: patient(globalDispatcher) };
}

/** fetch takes each character of a header as one byte. */
function splitHeader(line: string): [string, string] {
  const colon = line.indexOf(":");
  return [line.slice(0, colon), Buffer.from(line.slice(colon + 1).trim()).toString("latin1")];
}

function makeHeaders(lines: string[]): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [name, value] of lines.map(splitHeader)) {
    const earlier = headers.get(name.toLowerCase());
    headers.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  // Compression would hold deltas back. One that comes unasked is still undone.
  return { "accept-encoding": "identity", ...Object.fromEntries(headers) };
}

/** fetch says only "fetch failed" or "terminated", and has the reason as a cause. */
function rootCause(error: unknown): { message: string; code: string } {
  let found = { message: "fetch failed", code: "" };
  const seen = new Set<unknown>();
  for (let link = error; link && !seen.has(link);) {
    const { message, code, cause, errors } = link as Partial<AggregateError & { code: unknown }>;
    seen.add(link);
    if (typeof message === "string" && message)
      found = { message, code: typeof code === "string" ? code : "" };
    link = cause ?? errors?.[0];
  }
  return found;
}

const FAULTS_BY_CODE: [RegExp, FaultKind][] = [
  [/CERT|UNABLE_TO_VERIFY|INVALID_CA|INVALID_PURPOSE|HOSTNAME_MISMATCH/, "certificate"],
  [/^(HPE_|Z_|UND_ERR_HEADERS_OVERFLOW)/, "malformed"],
  [/^UND_ERR_(HEADERS|BODY)_TIMEOUT/, "stall"],
  [/^UND_ERR_RES_CONTENT_LENGTH_MISMATCH/, "cut"],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)/, "reset"],
];

/** Sends a turn's request, and reads its response as fast as the turn asks for more. */
export class Exchange {
  /** What fetch threw, if it did. */
  error: unknown;

  readonly #turn: number;
  readonly #onProgress: () => void;
  readonly #controller = new AbortController();
  #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #state: "waiting" | "idle" | "ended" | "dropped" = "waiting";

  constructor(turn: number, options: TransportOptions, onProgress: () => void) {
    const [url, ...lines] = JSON.parse(addon.request(turn)) as [string, ...string[]];
    const init: RequestInit = {
      ...options.fetchOptions,
      ...chooseDispatcher(options),
      method: "POST",
      headers: makeHeaders(lines),
      body: addon.body(turn),
      signal: this.#controller.signal,
      // A redirect would carry the key to another host.
      redirect: "manual",
    };
    const send = async () => (options.fetch ?? fetch)(url, init);

    this.#turn = turn;
    this.#onProgress = onProgress;
    send().then(this.#takeResponse).catch(this.#takeError);
  }

  readMore(): void {
    if (this.#state !== "idle") return;
    this.#state = "waiting";
    this.#reader?.read().then(this.#takePiece, this.#takeError);
  }

  /** From here on the turn is not touched. A connection whose response has not ended is closed. */
  drop(): void {
    if (this.#state === "dropped") return;
    if (this.#state !== "ended") {
      this.#controller.abort();
      // A fetch of the caller's own may ignore the signal.
      this.#reader?.cancel().catch(() => undefined);
    }
    this.#state = "dropped";
  }

  readonly #takeResponse = (response: Response): void => {
    this.#reader = response.body?.getReader() as
      ReadableStreamDefaultReader<Uint8Array> | undefined;
    if (this.#state === "dropped") {
      this.#reader?.cancel().catch(() => undefined);
      return;
    }
    addon.setStatus(this.#turn, response.status);
    for (const [name, value] of response.headers) {
      addon.addHeader(this.#turn, Buffer.from(name, "latin1"), Buffer.from(value, "latin1"));
    }
    if (this.#reader) this.#enter("idle");
    else this.#takePiece({ done: true });
  };

  readonly #takePiece = (piece: { done: true } | { done: false; value: Uint8Array }): void => {
    if (this.#state === "dropped") return;
    try {
      if (piece.done) addon.finish(this.#turn);
      else addon.feed(this.#turn, piece.value);
      this.#enter(piece.done ? "ended" : "idle");
    } catch (error) {
      this.#takeError(error);
    }
  };

  readonly #takeError = (error: unknown): void => {
    if (this.#state === "dropped") return;
    const { message, code } = rootCause(error);
    const kind =
      FAULTS_BY_CODE.find(([codes]) => codes.test(code))?.[1] ??
      (this.#reader ? "reset" : "connect");

    this.error = error;
    addon.abort(this.#turn, encodeString(kind), encodeString(message.replaceAll("\0", " ")));
    this.#onProgress();
  };

  #enter(state: "idle" | "ended"): void {
    this.#state = state;
    this.#onProgress();
  }
}
