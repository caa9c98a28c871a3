/// <reference lib="esnext.disposable" preserve="true" />
import { types } from "node:util";
import { addon } from "./addon.js";
import type { Content } from "./content.js";
import type {
  Attempt,
  Dialect,
  FinalMessage,
  Finding,
  Json,
  Loss,
  Message,
  ToolCall,
  Usage,
} from "./data.js";
import { Driver } from "./driver.js";
import { Encoder, encodeString, requireType, snakeCase } from "./encode.js";
import { UsageError } from "./errors.js";
import { History } from "./history.js";
import type {
  ConversationOptions,
  Location,
  RequestOptions,
  RunOptions,
  SendOptions,
  TurnOptions,
} from "./options.js";
import { type StoreResult, ToolLoop } from "./run.js";
import { requireSignal, Scope } from "./scope.js";
import { Setup } from "./setup.js";
import { Store } from "./store.js";
import { Turn } from "./turn.js";

/** A conversation in a history, with the models and the tools that carry it on. */
export class Conversation {
  #name: string;
  readonly #store: Store;
  readonly #setup: Setup;
  readonly #scope: Scope;
  #closing: Promise<void> | undefined;

  /** It takes over one owner's share of the store. */
  private constructor(store: Store, setup: Setup, name: string) {
    this.#store = store;
    this.#setup = setup;
    this.#name = name;
    this.#scope = new Scope("conversation", store.scope);
  }

  /**
   * Opens a conversation, which need not exist yet.
   * @param history An SQLite file, a postgresql:// URL, null for memory, or a History to share.
   */
  static async open(
    history: Location | History,
    options: ConversationOptions = {},
  ): Promise<Conversation> {
    const { conversation = "main", create, historyTimeoutMs, ...others } = options;
    const setup = new Setup(others);
    requireType("conversation", conversation, "string");
    if (!(history instanceof History)) {
      return new Conversation(
        await Store.open(history, { create, historyTimeoutMs }),
        setup,
        conversation,
      );
    }
    if (create !== undefined || historyTimeoutMs !== undefined) {
      throw new UsageError("give create and historyTimeoutMs to History.open()");
    }
    history.store.scope.requireOpen();
    history.store.addOwner();
    return new Conversation(history.store, setup, conversation);
  }

  /** Its name in the history. */
  get name(): string {
    return this.#name;
  }

  /** One turn, to iterate. Without a prompt it goes on from the stored results of tools. */
  stream<Parsed = unknown>(
    prompt?: Content | null,
    options: TurnOptions<Parsed> = {},
  ): Turn<Parsed> {
    const { signal, interrupt, ...others } = options;
    const encoder = new Encoder();
    const { config, members, adviser } = this.#setup.plan(encoder, prompt, others);
    const request = encoder.finish(members);
    const makeDriver = () => {
      this.#scope.requireOpen();
      const turn = addon.newTurn(
        this.#store.handle,
        config.handle,
        encodeString(this.#name),
        request,
      );
      return new Driver(turn, [this.#store, config], this.#setup.transport, adviser);
    };

    requireSignal("signal", signal);
    requireSignal("interrupt", interrupt);
    return new Turn(this.#scope, makeDriver, { signal, interrupt });
  }

  /** One turn, whose answer may have calls for you to run. */
  async send<Parsed = unknown>(
    prompt?: Content | null,
    options: SendOptions<Parsed> = {},
  ): Promise<FinalMessage<Parsed>> {
    const { onEvent, ...others } = options;
    const turn = this.stream(prompt, others);
    if (onEvent) {
      for await (const event of turn) {
        const result = onEvent(event);
        if (result !== undefined) await (result as PromiseLike<unknown>);
      }
    }
    return turn.finalMessage();
  }

  /**
   * Runs turns and their tools until an answer has no calls. Without a prompt it resumes, as after a
   * crash: it runs only the calls that have no stored result.
   */
  async run<Parsed = unknown>(
    prompt?: Content | null,
    options: RunOptions<Parsed> = {},
  ): Promise<FinalMessage<Parsed>> {
    const storeResult: StoreResult = (callId, { content, isError }) =>
      this.#addResult(callId, content, { isError });
    const host = { chat: this, setup: this.#setup, store: this.#store, storeResult };
    this.#scope.requireOpen();
    return (await new ToolLoop(host, options).run(this.#scope, prompt)) as FinalMessage<Parsed>;
  }

  /** Has older turns summarised now, and gives the summary. The history keeps them. */
  async compact(
    options: Pick<SendOptions, "model" | "signal" | "onEvent"> = {},
  ): Promise<FinalMessage> {
    const members = { ...options, compact: true };
    return this.send(null, members);
  }

  /** Stores the result of a call that you ran yourself. */
  async addResult(
    callId: string,
    content: Content,
    options: { isError?: boolean; metadata?: unknown } = {},
  ): Promise<void> {
    this.#scope.requireOpen();
    await this.#addResult(callId, content, options);
  }

  /** The calls that still wait for a result. */
  async openCalls(): Promise<ToolCall[]> {
    return (await this.#work<Message>("open_calls")).tool_calls;
  }

  /** Its messages, oldest first. Turns count from 1, or if negative from the end. */
  messages(range: { firstTurn?: number; lastTurn?: number } = {}): Promise<Message[]> {
    return this.#work("messages", range);
  }

  /** Its journal: every attempt, kept or wasted, oldest first. */
  attempts(): Promise<Attempt[]> {
    return this.#work("attempts");
  }

  /** The tokens in its journal. */
  usage(): Promise<{ committed: Usage; wasted: Usage }> {
    return this.#work("usage");
  }

  /** Your own JSON on the conversation, or null. */
  metadata(): Promise<Json> {
    return this.#work("metadata");
  }

  /** Replaces your own JSON on the conversation. Null removes it. */
  async setMetadata(metadata: unknown): Promise<void> {
    await this.#work("set_metadata", { metadata });
  }

  /** Starts a conversation that shares this one's first `turns`, or all, and its options. Close it too. */
  async fork(name: string, options: { turns?: number } = {}): Promise<Conversation> {
    this.#scope.requireOpen();
    this.#store.addOwner();
    const fork = new Conversation(this.#store, this.#setup, name);
    try {
      await this.#work("fork", { ...options, name });
      return fork;
    } catch (error) {
      await fork.close();
      throw error;
    }
  }

  /** Cuts it back to its first `turns`. Its journal and its forks stay whole. */
  async rewind(turns: number): Promise<void> {
    requireType("turns", turns, "number");
    await this.#work("rewind", { turns });
  }

  /** Gives it another name, which this object then uses. */
  async rename(name: string): Promise<void> {
    await this.#work("rename", { name });
    this.#name = name;
  }

  /** Deletes it and its journal. A later turn starts it afresh. */
  async delete(): Promise<void> {
    await this.#work("delete");
  }

  /** Leaves old results or media out of later requests, but for those of the last `keptTurns`. */
  clear(what: { results?: boolean; media?: boolean; keptTurns?: number }): Promise<Loss[]> {
    return this.#work("clear", what);
  }

  /** Starts it from another client's messages or request body, as data or as JSON, and mends them. */
  async importMessages(
    messages: string | object,
    options: { dialect?: Dialect; model?: string } = {},
  ): Promise<Finding[]> {
    const encoder = new Encoder();
    const json =
      typeof messages === "string" || types.isUint8Array(messages)
        ? messages
        : JSON.stringify(messages);
    return this.#work("import", { ...options, json: encoder.blob(json) }, encoder);
  }

  /** The body of the request that such a turn would send. Nothing is sent or stored. */
  async export(
    prompt?: Content | null,
    options: RequestOptions = {},
  ): Promise<Record<string, Json>> {
    const encoder = new Encoder();
    return this.#work(
      "export",
      { turn: this.#setup.plan(encoder, prompt, options).members },
      encoder,
    );
  }

  /**
   * Cancels its turns that are under way, and closes its history unless that is shared. A tool that
   * is running is told by its signal. If it finishes even so, its result is still stored.
   */
  close(): Promise<void> {
    return (this.#closing ??= this.#scope.close().then(() => this.#store.removeOwner()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #addResult(callId: string, content: Content, options: object): Promise<void> {
    const encoder = new Encoder();
    await this.#queue(
      "add_result",
      { ...options, callId, content: encoder.parts(content) },
      encoder,
    );
  }

  async #work<Reply>(op: string, options: object = {}, encoder?: Encoder): Promise<Reply> {
    this.#scope.requireOpen();
    return this.#queue(op, options, encoder);
  }

  async #queue<Reply>(op: string, options: object, encoder?: Encoder): Promise<Reply> {
    const members = { ...snakeCase(options), op, conversation: this.#name };
    return JSON.parse(
      (await this.#store.work(this.#setup.config, members, encoder)) ?? "null",
    ) as Reply;
  }
}
