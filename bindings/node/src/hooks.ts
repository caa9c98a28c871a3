// Answers a turn's questions with the caller's hooks. None of them runs inside the library.
import type { Credentials } from "./credentials.js";
import type { Answer, DecisionKind, Fault } from "./data.js";
import { snakeCase } from "./encode.js";
import { UsageError } from "./errors.js";
import type { HookContext, Hooks, OutgoingRequest } from "./options.js";
import { isStandard, refine, type Schema } from "./schema.js";

export type Question =
  | { hook: "validate"; message: Answer }
  | { hook: "decide"; fault: Fault; decision: DecisionKind; wait_ms: number }
  | { hook: "compact"; transcript: string }
  | { hook: "request"; url: string; headers: Record<string, string> };

function parseAnswer({ text, tool_calls }: Answer): { value: unknown } | undefined {
  try {
    return tool_calls.length === 0 ? { value: JSON.parse(text) } : undefined;
  } catch {
    // It was interrupted or cut, or is not checked.
    return undefined;
  }
}

/** The member `parsed` for an answer that was stored earlier, if it fits the schema. */
export async function parseStored(
  answer: Answer,
  schema: Schema | undefined,
): Promise<{ parsed?: unknown }> {
  const json = schema && parseAnswer(answer);
  const refined = json && (await refine(schema, json.value));
  return refined && "value" in refined ? { parsed: refined.value } : {};
}

/** The hooks of one turn. */
export class Adviser {
  readonly #hooks: Hooks;
  readonly #credentials: Credentials;
  readonly #schema: Schema | undefined;
  #refined: { text: string; value: unknown } | undefined;

  constructor(hooks: Hooks, credentials: Credentials, schema: Schema | undefined) {
    this.#hooks = hooks;
    this.#credentials = credentials;
    this.#schema = schema;
  }

  /** What a committed answer says, by the turn's schema. */
  parse(answer: Answer): unknown {
    if (!isStandard(this.#schema)) return this.#schema && parseAnswer(answer)?.value;
    return this.#refined?.text === answer.text ? this.#refined.value : undefined;
  }

  /** Gives the members of the answer. `body` gives that of the request under way. */
  async answer(question: Question, context: HookContext, body: () => Uint8Array): Promise<object> {
    switch (question.hook) {
      case "validate":
        return this.#validate(question.message, context);
      case "decide": {
        const choice = { decision: question.decision, waitMs: question.wait_ms };
        return snakeCase(
          requireObject("decide", await this.#hooks.decide?.(question.fault, choice, context)),
        );
      }
      case "compact":
        return { summary: await this.#hooks.compact?.(question.transcript, context) };
      case "request":
        return this.#addHeaders(question, context, body);
    }
  }

  async #validate(answer: Answer, context: HookContext): Promise<object> {
    const parsed = isStandard(this.#schema) && parseAnswer(answer);
    if (parsed) {
      const refined = await refine(this.#schema, parsed.value);
      if ("objection" in refined) return { is_vetoed: true, note: refined.objection };
      this.#refined = { text: answer.text, value: refined.value };
    }
    const verdict: unknown = await this.#hooks.validate?.(answer, context);
    if (verdict === undefined || verdict === true) return {};
    if (verdict === false || verdict === "") return { is_vetoed: true };
    if (typeof verdict === "string") return { is_vetoed: true, note: verdict };
    throw new UsageError("the validate hook must give a boolean, a string or nothing");
  }

  async #addHeaders(
    { url, headers }: Omit<OutgoingRequest, "body">,
    context: HookContext,
    body: () => Uint8Array,
  ): Promise<object> {
    const hook = this.#hooks.request?.bind(this.#hooks);
    // The turn may have ended by the time that the credentials come.
    const request = hook && { url, headers, body: body() };
    const renewal = await this.#credentials.renew(headers);
    Object.assign(headers, renewal.headers);
    const added = requireObject("request", request && (await hook(request, context)));
    return { ...renewal, headers: { ...renewal.headers, ...added } };
  }
}

function requireObject(hook: string, reply: unknown): object {
  if (reply === undefined) return {};
  if (Object.prototype.toString.call(reply) === "[object Object]") return reply as object;
  throw new UsageError(`the ${hook} hook must give a plain object or nothing`);
}
