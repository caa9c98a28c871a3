// Declaring tools, and running one call.
import { inspect, types } from "node:util";
import { type Content, isMedia } from "./content.js";
import type { Json, ToolCall } from "./data.js";
import { UsageError } from "./errors.js";
import { refine, type Schema, toJsonSchema } from "./schema.js";

/** What a tool is given besides its input. */
export interface ToolContext {
  /** It is the same after a crash, so it can serve as an idempotency key. */
  callId: string;
  /** It aborts when the run is cancelled or interrupted, or its conversation is closed. */
  signal: AbortSignal;
}

/** What a tool gave for a call. */
export interface ToolResult {
  content: Content;
  isError: boolean;
  /** What the tool threw, if it did. */
  error?: unknown;
}

interface ToolBasics<Input> {
  name: string;
  description?: string | undefined;
  /**
   * It returns text, bytes, a Media, an array of parts with media in it, or any other value to be
   * sent as JSON. If it throws, the model is told the error.
   */
  run: (input: Input, context: ToolContext) => unknown;
}

/** A tool whose input is a JSON object. Without an `input` it has no parameters. */
export interface FunctionDefinition<Input, InputSchema = Schema<Input>> extends ToolBasics<Input> {
  input?: InputSchema | undefined;
  /** Whether the provider is to hold the model to the schema as it writes. */
  strict?: boolean | undefined;
}

/** A tool whose input is any text, or text in a grammar as OpenAI spells that. */
export interface FreeFormDefinition extends ToolBasics<string> {
  format: { type: "text" } | { type: "grammar"; syntax: "lark" | "regex"; definition: string };
}

/** A tool that `run()` can call. Make one with `tool()`. */
export class Tool {
  readonly name: string;
  /** @internal */
  readonly declaration: object;
  readonly #schema: Schema | undefined;
  readonly #run: (input: unknown, context: ToolContext) => unknown;

  /** @internal */
  constructor(definition: FunctionDefinition<never, Schema> | FreeFormDefinition) {
    const { run, input, ...members } = definition as FunctionDefinition<unknown>;
    const isFreeForm = "format" in definition;

    this.name = definition.name;
    this.declaration = { ...members, input_schema: toJsonSchema(input) };
    this.#schema = input;
    this.#run = isFreeForm
      ? (value, context) => run((value as { input: string }).input, context)
      : run;
  }

  /** @internal */
  async answer(call: ToolCall, signal: AbortSignal): Promise<ToolResult> {
    try {
      const input = await refine(this.#schema, call.input);
      if ("objection" in input) return { content: input.objection, isError: true };
      const output = await this.#run(input.value, { callId: call.id, signal });
      return { content: toContent(output), isError: false };
    } catch (error) {
      return failedResult(error);
    }
  }
}

function toContent(output: unknown): Content {
  if (output === undefined) return "";
  if (typeof output === "string" || isMedia(output)) return output;
  if (Array.isArray(output) && output.some(isMedia)) return output.map(toContent).flat();
  if (["function", "symbol"].includes(typeof output))
    throw new TypeError(`a tool cannot give a ${typeof output}`);
  return JSON.stringify(output, spellOut);
}

// JSON.stringify() would write a Map or a Set as {}, and would throw at a bigint.
function spellOut(_name: string, value: unknown): unknown {
  if (types.isMap(value)) return Object.fromEntries(value);
  if (types.isSet(value)) return [...value];
  return typeof value === "bigint" ? String(value) : value;
}

/** @internal */
export function failedResult(error: unknown): ToolResult {
  const isPlain = typeof error === "string" || types.isNativeError(error) || error instanceof Error;
  return { content: isPlain ? String(error) : inspect(error), isError: true, error };
}

/** Makes a tool that takes any text. */
export function tool(definition: FreeFormDefinition): Tool;
/**
 * Makes a tool from a Standard Schema, such as zod's, which gives its input a type; or from a JSON
 * Schema, where calls are held to the schema but the type `Input` is your word.
 */
export function tool<Input = Record<string, Json>>(definition: FunctionDefinition<Input>): Tool;
export function tool(definition: FunctionDefinition<never, Schema> | FreeFormDefinition): Tool {
  if (typeof definition.run !== "function")
    throw new UsageError(`the tool ${definition.name} has no run function`);
  return new Tool(definition);
}
