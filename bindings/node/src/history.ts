/// <reference lib="esnext.disposable" preserve="true" />
import { Config } from "./config.js";
import type { ConversationInfo } from "./data.js";
import { UsageError } from "./errors.js";
import type { HistoryOptions, Location } from "./options.js";
import { Store } from "./store.js";

/** A store of conversations. Those that are opened on one History share its thread and its syncs. */
export class History {
  /** @internal */
  readonly store: Store;

  private constructor(store: Store) {
    this.store = store;
  }

  /** Opens an SQLite file, a postgresql:// URL, or with null a history in memory. */
  static async open(location: Location, options: HistoryOptions = {}): Promise<History> {
    const { create, historyTimeoutMs, ...unknown } = options;
    for (const name of Object.keys(unknown))
      throw new UsageError(`${name} is not an option of a history`);
    return new History(await Store.open(location, { create, historyTimeoutMs }));
  }

  /** Its conversations, in the order of their names. */
  async list(): Promise<ConversationInfo[]> {
    this.store.scope.requireOpen();
    return JSON.parse(
      (await this.store.work(new Config({}), { op: "list" })) ?? "[]",
    ) as ConversationInfo[];
  }

  /** Cancels the turns that are under way on it, and closes it for all its conversations. */
  close(): Promise<void> {
    return this.store.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
