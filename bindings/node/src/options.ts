// What a caller can ask for. docs/typescript.md has the defaults.
import type { Answer, DecisionKind, Dialect, Fault, ToolCall, TurnEvent } from "./data.js";
import type { Schema } from "./schema.js";
import type { Tool, ToolResult } from "./tools.js";

/** A value, or a promise of one. */
export type Awaitable<Value> = Value | PromiseLike<Value>;

/** What signs requests to AWS Bedrock, as AWS's own credential providers give it. */
export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
}

/** A model and its server. */
export interface ModelOptions {
  /** The server's name for the model, such as "claude-opus-5-6". */
  model?: string | undefined;
  /** By default the URL and the model's name tell it. */
  dialect?: Dialect | undefined;
  /** As the official SDKs take it. By default it is the environment's, or the provider's own. */
  baseURL?: string | undefined;
  /** By default it is the environment's. A function is asked before each request. */
  apiKey?: string | (() => Awaitable<string>) | undefined;
  /** The most tokens that a response may have. */
  maxTokens?: number | undefined;
  /** The model's window, in tokens, so that a turn compacts before a server rejects it. */
  contextWindow?: number | undefined;
  /** Merged into each request's body. A null takes a member out. */
  extraBody?: Record<string, unknown> | undefined;
  /** Added to each request. One replaces settle's own header of that name. */
  extraHeaders?: Record<string, string> | undefined;
  /** The cloud that serves the model, where the URL does not tell it. */
  cloud?: "bedrock" | "vertex" | undefined;
  /** The cloud's region, such as "eu-north-1". */
  region?: string | undefined;
  /** The project's id, at Vertex. */
  project?: string | undefined;
  /** By default they are the environment's. A function is asked before each request, for any model. */
  awsCredentials?: AwsCredentials | (() => Awaitable<AwsCredentials>) | undefined;
  /** In openai-chat, the request's member for the token limit. */
  limitField?: string | undefined;
  /** In openai-chat, the member in which the model gets its reasoning back; "" for none. */
  reasoningField?: string | undefined;
}

/** Another model. Unless it names a server of its own, it is on the first model's. */
export type Model = string | (ModelOptions & { model: string });

/** What is asked of any model, in one spelling. */
export interface Settings<Parsed = unknown> {
  /** How much the model is to think. */
  effort?: "none" | "low" | "medium" | "high" | undefined;
  /** Whether the model is to call tools. Any other word is the name of the tool that it must call. */
  toolChoice?: "auto" | "none" | "required" | (string & {}) | undefined;
  /** What an answer without calls must fit. The answer then has `parsed`. */
  schema?: Schema<Parsed> | undefined;
  /** Prompt caching, which is "short" by default. */
  cache?: "off" | "short" | "long" | undefined;
  /** With false, calls and answers are not held to their JSON Schemas. */
  checked?: boolean | undefined;
}

/** The most that is read of one response. */
export interface Limits {
  maxEventBytes?: number | undefined;
  maxContentBytes?: number | undefined;
  maxResponseBytes?: number | undefined;
  maxErrorBytes?: number | undefined;
  maxDepth?: number | undefined;
  maxBlocks?: number | undefined;
}

/** How far one turn goes to recover. docs/recovery.md describes each. */
export interface Budgets {
  /** The most requests in a turn, over all recovery: 16 by default. */
  maxRequests?: number | undefined;
  /** How often a turn waits and asks the same model again: 4 times by default. */
  maxBackoffs?: number | undefined;
  maxRaises?: number | undefined;
  maxContinues?: number | undefined;
  maxPauses?: number | undefined;
  maxCompactions?: number | undefined;
  maxRepairs?: number | undefined;
  maxCorrections?: number | undefined;
  maxSearchSteps?: number | undefined;
  /** The most tokens of output in all of a turn's attempts. It is off by default. */
  maxTurnTokens?: number | undefined;
  /** The wait of the first backoff: a second by default. */
  backoffBaseMs?: number | undefined;
  /** The longest wait that a server may ask for: 5 minutes by default. */
  maxWaitMs?: number | undefined;
  /** How long a server may send no byte: 5 minutes by default, and 0 is off. */
  stallTimeoutMs?: number | undefined;
  /** How long a response may bring no new content: 30 minutes by default, and 0 is off. */
  idleTimeoutMs?: number | undefined;
  /** How long one request and its response may take: 2 hours by default, and 0 is off. */
  attemptTimeoutMs?: number | undefined;
  /** How long a whole turn may take, waits included. It is off by default. */
  turnTimeoutMs?: number | undefined;
}

/** What each hook is given besides its question. */
export interface HookContext {
  /** It aborts when the turn has ended, after which the hook's answer is ignored. */
  signal: AbortSignal;
}

/** What is to be done about a fault. */
export interface Choice {
  decision?: DecisionKind | undefined;
  waitMs?: number | undefined;
  /** For the journal. */
  reason?: string | undefined;
  /** It replaces this model's key for the rest of the turn. */
  apiKey?: string | undefined;
}

/** A request that is about to be sent. Its headers hold the key, so do not log them. */
export interface OutgoingRequest {
  url: string;
  headers: Record<string, string>;
  body: Uint8Array;
}

/** What a hook gives, or nothing to leave things as they are. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- a hook need not return at all
export type Reply<Value> = Awaitable<Value | undefined | void>;

/** The caller's say in a turn. One that throws cancels the turn, which then throws the same. */
export interface Hooks {
  /** Sees each valid answer before it commits. False vetoes it; a string has the model correct it. */
  validate?: ((answer: Answer, context: HookContext) => Reply<boolean | string>) | undefined;
  /** Sees each attempt's fault, and may change what settle has chosen to do about it. */
  decide?:
    | ((
        fault: Fault,
        choice: { decision: DecisionKind; waitMs: number },
        context: HookContext,
      ) => Reply<Choice>)
    | undefined;
  /** May give a summary of older turns, in place of one that the model writes. */
  compact?: ((transcript: string, context: HookContext) => Reply<string>) | undefined;
  /** Sees each request just before it is sent, and may give headers to add. */
  request?:
    ((request: OutgoingRequest, context: HookContext) => Reply<Record<string, string>>) | undefined;
}

/** How requests are sent. */
export interface TransportOptions {
  /** It is used in place of the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** Passed to `fetch`, such as undici's `dispatcher` for a proxy. */
  fetchOptions?:
    Omit<RequestInit, "method" | "headers" | "body" | "signal" | "redirect"> | undefined;
}

/** Where a history is: an SQLite file, a postgresql:// URL, or with null in memory. */
export type Location = string | URL | null;

/** How a history is opened. */
export interface HistoryOptions {
  /** With false, a history that does not exist is a NotFoundError. */
  create?: boolean | undefined;
  /** How long to wait for a history that is locked or out of reach: 30 seconds by default. */
  historyTimeoutMs?: number | undefined;
}

/** What holds for all of a conversation's turns. */
export interface ConversationOptions
  extends ModelOptions, Settings, Budgets, Limits, TransportOptions, HistoryOptions {
  /** Its name in the history: "main" by default. */
  conversation?: string | undefined;
  /** The models to ask, in order, when the first cannot answer. */
  fallbacks?: readonly Model[] | undefined;
  /** Without one, the conversation keeps the system prompt that it has. "" removes that. */
  system?: string | undefined;
  /** Without any, the conversation keeps the tools that it has. `[]` removes them. */
  tools?: readonly (Tool | Readonly<Record<string, unknown>>)[] | undefined;
  hooks?: Hooks | undefined;
  /** With false, no key, URL or region is taken from the environment. */
  environment?: boolean | undefined;
  /** What asks a model for the rest of an answer that the token limit cut. */
  continueWording?: string | undefined;
  /** What asks a model for a summary. */
  summariseWording?: string | undefined;
  /** What introduces a summary in later requests. */
  carryOnWording?: string | undefined;
}

/** What shapes one turn's request. */
export interface RequestOptions<Parsed = unknown> extends Settings<Parsed> {
  /** It is asked in place of the conversation's first model. The fallbacks stay. */
  model?: Model | undefined;
  /** Merged into this turn's requests. */
  extraBody?: Record<string, unknown> | undefined;
  /** Your own words to the model, kept apart from the user's. */
  note?: string | undefined;
}

/** What holds for one turn. Its metadata is stored with its answer, and no model sees it. */
export interface TurnOptions<Parsed = unknown> extends RequestOptions<Parsed> {
  /** When it aborts, the turn is cancelled, and commits nothing. */
  signal?: AbortSignal | null | undefined;
  /** When it aborts, the turn stops, and commits its prompt and its text so far. */
  interrupt?: AbortSignal | null | undefined;
  /** It replaces the conversation's metadata. */
  metadata?: unknown;
  promptMetadata?: unknown;
  answerMetadata?: unknown;
}

/** What holds for one turn that is not iterated. */
export interface SendOptions<Parsed = unknown> extends TurnOptions<Parsed> {
  /** Gets each event. The turn waits for a promise that it returns, and is cancelled if it throws. */
  onEvent?: ((event: TurnEvent) => unknown) | undefined;
}

/** What holds for a loop over tools. A tool choice that forces a call holds for its first step. */
export interface RunOptions<Parsed = unknown> extends SendOptions<Parsed> {
  /** The most answers to ask for: 20 by default. */
  maxSteps?: number | undefined;
  /** With true, one answer's calls run at once. By default they run in order. */
  parallel?: boolean | undefined;
  /** Gets each tool's result once it is stored. */
  onResult?: ((result: ToolResult, call: ToolCall) => unknown) | undefined;
}
