// What settle gives back. It is plain data, spelled as in the JSON that the command prints.

/** Any JSON value. */
export type Json = null | boolean | number | string | Json[] | { [name: string]: Json };

/** The wire format of a model's requests and responses. */
export type Dialect = "anthropic" | "openai-chat" | "openai-responses" | "gemini" | "bedrock";

/** Why a model stopped, in the same words for every dialect. */
export type Stop =
  | "end"
  | "tool_use"
  | "max_tokens"
  | "stop_sequence"
  | "pause"
  | "refusal"
  | "context_window"
  | "interrupted";

/** Counts of tokens. One that the server did not report is null. */
export interface Usage {
  /** The whole request, cached or not. */
  input: number | null;
  /** All that the model wrote, its thinking included. */
  output: number | null;
  cache_read: number | null;
  cache_write: number | null;
  thinking: number | null;
}

/** A model's request that a tool be run. */
export interface ToolCall {
  id: string;
  name: string;
  /** For a free-form tool it is `{ input: TEXT }`. */
  input: Record<string, Json>;
}

/** An image or a document in a stored result. */
export interface StoredMedia {
  type?: string;
  url?: string;
  file_id?: string;
  size?: number;
  /** The bytes, in base64. */
  data?: string;
}

/** One part of a message. */
export type Block =
  | { kind: "text" | "thinking"; text: string }
  | ({ kind: "call" } & ToolCall)
  | {
      kind: "result";
      id: string;
      name?: string;
      is_error: boolean;
      text: string;
      media?: StoredMedia[];
    }
  /** Its text is base64 of the media type `name`; or without a name, a URL or a file's id. */
  | { kind: "image" | "document"; name?: string; text: string }
  /** A tool's declaration, whose text is its description. */
  | { kind: "tool"; name: string; text: string }
  /** A provider's own block, whose text is its JSON. */
  | { kind: "other"; name?: string; text: string };

/** A prompt, an answer, results, or a record of settle's own. */
export interface Message {
  role: "user" | "assistant" | "tool" | "system" | "compaction" | "repair";
  /** All its text blocks, joined. */
  text: string;
  /** All its thinking blocks, joined. */
  thinking: string;
  tool_calls: ToolCall[];
  blocks: Block[];
  /** The turn that it belongs to, from 1, in a message that was read from the history. */
  turn: number;
  /** It is the same in every fork that shares the message, and null if that is not stored. */
  id: string | null;
  /** When it was stored, as `Date.now()` counts. */
  time_ms: number | null;
  metadata?: Json;
  /** It has the user's role, but the user did not say it. */
  is_note?: true;
  /** It is an answer that the model was asked to correct, or the reply that asked for that. */
  is_corrected?: true;
  dialect?: Dialect | null;
  model?: string | null;
  stop?: Stop | null;
  usage?: Usage;
}

/** A model's message. */
export interface Answer extends Message {
  dialect: Dialect | null;
  model: string | null;
  stop: Stop | null;
  usage: Usage;
}

/** Why an attempt or a turn has no answer. docs/recovery.md describes each. */
export type FaultKind =
  | "rate_limit"
  | "overloaded"
  | "server_error"
  | "timeout"
  | "stall"
  | "connect"
  | "reset"
  | "cut"
  | "malformed"
  | "unknown_stop"
  | "empty"
  | "invalid_call"
  | "max_tokens"
  | "paused"
  | "filtered"
  | "unknown_model"
  | "quota"
  | "overflow"
  | "stale_reasoning"
  | "limit_too_high"
  | "auth"
  | "billing"
  | "certificate"
  | "bad_request"
  | "wrong_format"
  | "too_large"
  | "vetoed"
  | "cancelled"
  | "deadline"
  | "conflict"
  | "store"
  | "usage"
  | "no_memory"
  | "repetition"
  | "invalid_input";

/** What went wrong with an attempt or a turn. */
export interface Fault {
  kind: FaultKind;
  /** The server's own words, with keys masked, or else settle's. */
  message: string;
  /** The server's code or type for the error. */
  code: string | null;
  /** The HTTP status. */
  status: number | null;
  request_id: string | null;
  /** The byte of the body at which it broke. */
  offset: number;
  /** The frame, from 1, in or after which the body broke. */
  event: number;
  stop: Stop | null;
  /** The wait that the server asked for. */
  wait_ms: number | null;
  /** Whether a server-run MCP call had begun, so that a retry may repeat its effects. */
  had_effects: boolean;
}

/** What a turn does after an attempt. */
export type DecisionKind =
  | "commit"
  | "backoff"
  | "fallback"
  | "raise"
  | "continue"
  | "compact"
  | "repair"
  | "fail"
  | "correct";

/** What is done after an attempt, and why. */
export interface Decision {
  kind: DecisionKind;
  reason: string;
  wait_ms: number;
}

/** Something that requests leave out from now on. The history still has it. */
export interface Loss {
  kind: "reasoning" | "server_blocks" | "media" | "clipped" | "withheld" | "summarised" | "dropped";
  message: string;
}

/** One request of a turn and how it ended, which is also an entry of the journal. */
export interface Attempt {
  /** Its place in its turn, from 1. */
  number: number;
  time_ms: number | null;
  duration_ms: number | null;
  first_content_ms: number | null;
  dialect: Dialect | null;
  model: string | null;
  request_id: string | null;
  /** Whether it asked for a summary, and not for the answer. */
  is_summary: boolean;
  /** Whether what it produced was committed. If not, its tokens were wasted. */
  is_kept: boolean;
  usage: Usage;
  error?: Fault;
  decision?: Decision;
  losses?: Loss[];
  /** The prompt of a turn that failed, in the journal. */
  prompt?: string;
  /** The response's headers, with keys masked. The journal does not keep them. */
  headers?: [name: string, value: string][];
}

/** A response that is valid. */
export interface Committed extends Answer {
  outcome: "committed";
  /** The answer as its provider spells it. */
  message?: Record<string, Json>;
}

/** A response that is not valid, and what a turn would do next. */
export interface Discarded {
  outcome: "discarded";
  dialect: Dialect | null;
  stop: Stop | null;
  tool_calls: [];
  usage: Usage;
  error: Fault;
  decision: Decision;
}

/** The answer of a turn that has committed. */
export interface FinalMessage<Parsed = unknown> extends Committed {
  attempts: Attempt[];
  losses: Loss[];
  /** What the answer says, if the turn had a schema and the answer is whole and has no calls. */
  parsed?: Parsed;
}

/** How a turn has failed. */
export interface Failure extends Discarded {
  attempts: Attempt[];
  /** A valid answer that the history rejected. */
  unstored?: Answer;
}

/** What a turn tells as it goes. All is provisional until "commit". Ignore unknown types. */
export type TurnEvent =
  /** A request is about to be sent. */
  | { type: "request"; attempt: number; dialect: Dialect; model: string; is_summary: boolean }
  /** A block begins. Its number is never used again in the turn. */
  | { type: "start"; block: number; kind: Block["kind"]; name?: string }
  /** More of a block. Commentary is the model's remarks on its work, and not its final answer. */
  | { type: "text"; block: number; text: string; is_commentary?: true }
  | { type: "thinking"; block: number; text: string }
  /** More of a call's arguments, for display. See `Turn.preview()`. */
  | { type: "input"; block: number; text: string }
  /** A block is whole. It can still be retracted. */
  | { type: "end"; block: number; kind: Block["kind"] }
  /** Take back all that was shown of a block, which `text` has. */
  | { type: "retract"; block: number; kind: Block["kind"]; text: string }
  /** An attempt had a fault, and this is what follows. */
  | { type: "decision"; attempt: number; usage: Usage; error: Fault; decision: Decision }
  | ({ type: "loss" } & Loss)
  /** The turn is on disk. */
  | { type: "commit" }
  /** The turn has failed, and every block was retracted. The iterator throws next. */
  | { type: "fail"; error: Fault };

/** A call's unfinished arguments, for display. */
export interface Preview {
  /** The top-level arguments that are finished. */
  members: Record<string, Json>;
  /** The JSON Pointer of the string that is being written, if there is one. */
  pointer: string | null;
  /** That string so far. */
  text: string | null;
}

/** A conversation in a history's list. */
export interface ConversationInfo {
  name: string;
  turns: number;
  /** When it last changed, as `Date.now()` counts. */
  time_ms: number;
  metadata?: Json;
}

/** Something wrong in messages that were imported, and how it was mended. */
export interface Finding {
  kind: string;
  /** Its place in the array of messages. */
  index: number | null;
  message: string;
}
