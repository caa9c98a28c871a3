import { addon } from "./addon.js";

export { type Content, Media, type MediaType, type Part } from "./content.js";
export { Conversation } from "./conversation.js";
export type * from "./data.js";
export * from "./errors.js";
export { History } from "./history.js";
export { judge, type JudgeOptions } from "./judge.js";
export type * from "./options.js";
export type { JsonSchema, Schema, StandardSchema } from "./schema.js";
export {
  type FreeFormDefinition,
  type FunctionDefinition,
  tool,
  type Tool,
  type ToolContext,
  type ToolResult,
} from "./tools.js";
export type { Turn } from "./turn.js";

/** The version of the library inside, such as "1.2.3". */
export const version = addon.version();
