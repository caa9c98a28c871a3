// An open history, as the classes that users see share it.
import { fileURLToPath } from "node:url";
import { addon, awaitJob } from "./addon.js";
import type { Config } from "./config.js";
import { Encoder, encodeString, requireType } from "./encode.js";
import type { HistoryOptions, Location } from "./options.js";
import { Scope } from "./scope.js";

function pathOf(url: URL): string {
  return url.protocol === "file:" ? fileURLToPath(url) : url.href;
}

async function closeHandle(handle: number): Promise<void> {
  await awaitJob(addon.closeHistory(handle));
}

// Nobody is left to be told of a failure.
const garbage = new FinalizationRegistry<number>(
  (handle) => void closeHandle(handle).catch(() => undefined),
);

export class Store {
  readonly handle: number;
  readonly scope = new Scope("history");
  #owners = 1;
  /** What keeps the handle open: the store itself until it is closed, and each `keepOpenFor()`. */
  #holds = 1;
  #closing: Promise<void> | undefined;

  private constructor(handle: number) {
    this.handle = handle;
    garbage.register(this, handle, this);
  }

  static async open(
    location: Location,
    { create = true, historyTimeoutMs = 30_000 }: HistoryOptions,
  ): Promise<Store> {
    const path = location instanceof URL ? pathOf(location) : location;
    if (path !== null) requireType("a history's location", path, "string");
    requireType("create", create, "boolean");
    requireType("historyTimeoutMs", historyTimeoutMs, "number");
    const timeoutMs = Math.min(historyTimeoutMs, Number.MAX_SAFE_INTEGER);
    const job = addon.openHistory(path === null ? null : encodeString(path), !create, timeoutMs);
    return new Store((await awaitJob(job)) as number);
  }

  /** Has the history's own thread do one operation, and gives its JSON. */
  async work(
    config: Config,
    members: object,
    encoder = new Encoder(),
  ): Promise<string | undefined> {
    return (await awaitJob(
      addon.queue(this.handle, config.handle, encoder.finish(members)),
      config,
    )) as string | undefined;
  }

  /** Lets `task` work on the history even if that is closed meanwhile. Closing does not wait. */
  async keepOpenFor<Value>(task: () => Promise<Value>): Promise<Value> {
    this.#holds++;
    try {
      return await task();
    } finally {
      await this.#letGo();
    }
  }

  addOwner(): void {
    this.#owners++;
  }

  /** The last owner closes it. Work that is queued is finished first. */
  async removeOwner(): Promise<void> {
    if (--this.#owners === 0) await this.close();
  }

  close(): Promise<void> {
    garbage.unregister(this);
    return (this.#closing ??= this.scope.close().then(() => this.#letGo()));
  }

  async #letGo(): Promise<void> {
    if (--this.#holds === 0) await closeHandle(this.handle);
  }
}
