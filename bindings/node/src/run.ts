// The loop over tools. Each result is stored before the next step, so a crash loses none.
import { setMaxListeners } from "node:events";
import type { Content } from "./content.js";
import type { Conversation } from "./conversation.js";
import type { Answer, FinalMessage, ToolCall } from "./data.js";
import { CancelledError, StepLimitError, UsageError } from "./errors.js";
import { parseStored } from "./hooks.js";
import type { RunOptions, SendOptions } from "./options.js";
import { onAbort, requireSignal, type Scope } from "./scope.js";
import type { Setup } from "./setup.js";
import type { Store } from "./store.js";
import { failedResult, type ToolResult } from "./tools.js";

const DEFAULT_MAX_STEPS = 20;

/** Unlike `addResult()`, it also works after closing, for as long as the store is kept open. */
export type StoreResult = (callId: string, result: ToolResult) => Promise<void>;

/** The conversation that a loop runs in, and those of its parts that the loop needs. */
interface Host {
  chat: Conversation;
  setup: Setup;
  store: Store;
  storeResult: StoreResult;
}

export class ToolLoop {
  readonly #host: Host;
  readonly #options: Pick<RunOptions, "parallel" | "onResult">;
  readonly #maxSteps: number;
  readonly #turnOptions: SendOptions;
  readonly #toolsAbort = new AbortController();

  constructor(host: Host, options: RunOptions) {
    const { maxSteps = DEFAULT_MAX_STEPS, parallel, onResult, ...turnOptions } = options;
    if (!(maxSteps >= 1)) throw new UsageError("maxSteps must be at least 1");
    requireSignal("signal", options.signal);
    requireSignal("interrupt", options.interrupt);
    // Any number of parallel tools may listen to it, so many listeners are no sign of a leak.
    setMaxListeners(Infinity, this.#toolsAbort.signal);
    this.#host = host;
    this.#options = { parallel, onResult };
    this.#maxSteps = maxSteps;
    this.#turnOptions = turnOptions;
  }

  async run(scope: Scope, prompt: Content | null | undefined): Promise<FinalMessage> {
    const { signal, interrupt } = this.#turnOptions;
    const stop = () => this.#toolsAbort.abort();
    const listening = [signal, interrupt].map((each) =>
      onAbort(each, () => this.#toolsAbort.abort(each?.reason)),
    );

    scope.add(stop);
    try {
      return (prompt ?? null) === null ? await this.#resume() : await this.#loop(prompt);
    } catch (error) {
      if (scope.isClosed && error instanceof UsageError) throw this.#cancelled();
      throw error;
    } finally {
      for (const stopListening of listening) stopListening();
      scope.remove(stop);
    }
  }

  async #resume(): Promise<FinalMessage> {
    const calls = await this.#host.chat.openCalls();
    const finished =
      calls.length === 0 && this.#turnOptions.note === undefined && (await this.#lastAnswer());
    if (finished) return finished;
    await this.#runCalls(calls);
    return this.#loop(undefined);
  }

  /** The answer that ends the conversation, as it does if a crash came after the last commit. */
  async #lastAnswer(): Promise<FinalMessage | undefined> {
    const messages = await this.#host.chat.messages({ firstTurn: -1 });
    const last = messages.findLast(({ role }) => ["user", "assistant", "tool"].includes(role));
    if (last?.role !== "assistant") return undefined;
    const parsed = await parseStored(
      last as Answer,
      this.#turnOptions.schema ?? this.#host.setup.schema,
    );
    return { ...(last as Answer), outcome: "committed", attempts: [], losses: [], ...parsed };
  }

  async #loop(prompt: Content | null | undefined): Promise<FinalMessage> {
    const { toolChoice = this.#host.setup.toolChoice } = this.#turnOptions;
    const isForced = toolChoice !== undefined && toolChoice !== "none";
    // A call that was forced at every step would never let the loop end.
    const later = {
      ...this.#turnOptions,
      note: undefined,
      promptMetadata: undefined,
      ...(isForced && { toolChoice: "auto" }),
    };
    const first =
      (prompt ?? null) === null ? { ...later, note: this.#turnOptions.note } : this.#turnOptions;
    let answer = await this.#host.chat.send(prompt, first);

    for (let steps = 1; answer.tool_calls.length > 0; steps++) {
      if (steps >= this.#maxSteps) throw new StepLimitError(steps, answer);
      await this.#runCalls(answer.tool_calls);
      if (this.#turnOptions.interrupt?.aborted) break;
      answer = await this.#host.chat.send(undefined, later);
    }
    return answer;
  }

  async #runCalls(calls: ToolCall[]): Promise<void> {
    const { tools, mayHaveOtherTools } = this.#host.setup;
    const foreign = mayHaveOtherTools && calls.find(({ name }) => !tools.has(name));
    if (foreign) {
      throw new UsageError(
        `no function was given for the tool ${foreign.name}: make it with tool(), or answer its call with addResult()`,
      );
    }
    if (this.#options.parallel) {
      // Every tool is waited for, so that no result is lost to another's failure.
      const failure = (await Promise.allSettled(calls.map((call) => this.#runCall(call)))).find(
        (each) => each.status === "rejected",
      );
      if (failure) throw failure.reason;
    } else {
      for (const call of calls) await this.#runCall(call);
    }
    if (this.#turnOptions.signal?.aborted) throw this.#cancelled();
  }

  async #runCall(call: ToolCall): Promise<void> {
    if (this.#toolsAbort.signal.aborted) return;
    const stored = await this.#host.store.keepOpenFor(() => this.#answer(call));
    if (stored) await this.#options.onResult?.(stored, call);
  }

  async #answer(call: ToolCall): Promise<ToolResult | undefined> {
    const { signal } = this.#toolsAbort;
    const tool = this.#host.setup.tools.get(call.name);
    const result = tool
      ? await tool.answer(call, signal)
      : { content: `There is no tool named ${call.name}.`, isError: true };

    // A tool that was stopped has not failed, so its call stays open.
    return result.isError && signal.aborted ? undefined : this.#store(call, result);
  }

  /** Output that no model could take, such as a zip file, is the tool's error. */
  async #store(call: ToolCall, result: ToolResult): Promise<ToolResult> {
    try {
      await this.#host.storeResult(call.id, result);
      return result;
    } catch (error) {
      if (!(error instanceof UsageError) || result.isError) throw error;
      return this.#store(call, failedResult(error));
    }
  }

  #cancelled(): CancelledError {
    return new CancelledError("the run was cancelled", { cause: this.#turnOptions.signal?.reason });
  }
}
