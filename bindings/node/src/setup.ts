// A conversation's options, taken apart into the library's share and this package's.
import { Config } from "./config.js";
import type { Content } from "./content.js";
import { Credentials } from "./credentials.js";
import { type Encoder, requireType, snakeCase } from "./encode.js";
import { UsageError } from "./errors.js";
import { Adviser } from "./hooks.js";
import type {
  ConversationOptions,
  HistoryOptions,
  Hooks,
  RequestOptions,
  TransportOptions,
} from "./options.js";
import { isStandard, type Schema, toJsonSchema } from "./schema.js";
import { Tool } from "./tools.js";

/** What one turn is made from. */
export interface TurnPlan {
  config: Config;
  members: object;
  adviser: Adviser;
}

const HOOK_NAMES = ["validate", "decide", "compact", "request"];

function nameHooks(hooks: Hooks): string[] {
  // A misspelt name must reach the library's check, but a class may have members for its own use.
  const isPlain = (hooks.constructor as { name: string } | undefined)?.name === "Object";
  const names = (isPlain ? Object.keys(hooks) : HOOK_NAMES) as (keyof Hooks)[];
  const given = names.filter((name) => hooks[name] !== undefined);
  for (const name of given) requireType(`the ${name} hook`, hooks[name], "function");
  return given;
}

export class Setup {
  readonly config: Config;
  readonly transport: TransportOptions;
  /** The tools that have a function, by name. */
  readonly tools: Map<string, Tool>;
  /** Whether any other tool is declared, here or in the history, which the caller has to run. */
  readonly mayHaveOtherTools: boolean;
  readonly schema: Schema | undefined;
  readonly toolChoice: string | undefined;

  readonly #members: object;
  readonly #hooks: Hooks;
  readonly #credentials = new Credentials();
  readonly #configsByHooks = new Map<string, Config>();

  constructor(options: Omit<ConversationOptions, keyof HistoryOptions | "conversation">) {
    const { fetch, fetchOptions, hooks = {}, tools, fallbacks, schema, ...others } = options;
    if (fetch !== undefined) requireType("fetch", fetch, "function");
    for (const [name, list] of Object.entries({ tools, fallbacks })) {
      if (list !== undefined && !Array.isArray(list))
        throw new UsageError(`${name} must be an array`);
    }
    if ("connectTimeoutMs" in others) {
      throw new UsageError(
        "connectTimeoutMs is for fetch to keep: set it in fetchOptions.dispatcher",
      );
    }
    const runnable = tools?.filter((tool) => tool instanceof Tool) ?? [];

    this.transport = { fetch, fetchOptions };
    this.tools = new Map(runnable.map((tool) => [tool.name, tool]));
    this.mayHaveOtherTools = runnable.length !== tools?.length;
    this.toolChoice = options.toolChoice;
    this.#hooks = hooks;
    this.schema = schema;
    this.#members = {
      ...this.#credentials.encodeOptions(others),
      fallbacks: fallbacks?.map((model) => this.#credentials.encodeModel(model)),
      tools: tools?.map(declare),
      schema: toJsonSchema(schema),
      // In a worker and under test runners, process.env is a copy that getenv() does not see.
      variables: Object.entries(process.env).map((pair) => pair.join("=")),
    };
    this.config = this.#configFor(schema, this.#credentials);
  }

  plan(encoder: Encoder, prompt: Content | null | undefined, options: RequestOptions): TurnPlan {
    const { model, schema, ...others } = options;
    const credentials = new Credentials(this.#credentials);
    const members = {
      ...snakeCase(others),
      prompt: prompt === undefined || prompt === null ? undefined : encoder.parts(prompt),
      model: model === undefined ? undefined : credentials.encodeModel(model),
      schema: toJsonSchema(schema),
    };
    const answerSchema = schema ?? this.schema;

    if (members.prompt?.length === 0) throw new UsageError("the prompt has no parts");
    return {
      config: this.#configFor(answerSchema, credentials),
      members,
      adviser: new Adviser(this.#hooks, credentials, answerSchema),
    };
  }

  /** Hooks belong to a config, but a turn's own schema or key may need one more. */
  #configFor(schema: Schema | undefined, credentials: Credentials): Config {
    const hooks = nameHooks(this.#hooks);
    if (isStandard(schema)) hooks.push("validate");
    if (credentials.needsHook) hooks.push("request");

    const config =
      this.#configsByHooks.get(hooks.join()) ?? new Config({ ...this.#members, hooks });
    this.#configsByHooks.set(hooks.join(), config);
    return config;
  }
}

function declare(tool: Tool | Readonly<Record<string, unknown>>): object {
  if (tool instanceof Tool) return tool.declaration;
  if (typeof tool.run === "function")
    throw new UsageError("wrap a tool that has a run function in tool()");
  return tool;
}
