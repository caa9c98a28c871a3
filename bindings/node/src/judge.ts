import { addon } from "./addon.js";
import type { Committed, Dialect, Discarded } from "./data.js";
import { Encoder, snakeCase } from "./encode.js";
import type { Limits } from "./options.js";

/** How a captured response is read. */
export interface JudgeOptions extends Limits {
  /** By default it is detected. */
  dialect?: Dialect | undefined;
  /** The token limit that its request had. */
  maxTokens?: number | undefined;
}

/**
 * Says whether a response would commit, and if not, where it broke. It needs no network or history.
 * @param response Raw HTTP, what `curl -i` saves, or a bare body.
 */
export function judge(
  response: string | Uint8Array,
  options: JudgeOptions = {},
): Committed | Discarded {
  const encoder = new Encoder();
  encoder.blob(response);
  return JSON.parse(addon.judge(encoder.finish(snakeCase(options)))) as Committed | Discarded;
}
