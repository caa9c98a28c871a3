// As much of `settle send --json` as the gauntlet uses, written on the package.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Conversation, SettleError } from "settle";

const text = { type: "string" };
const texts = { type: "string", multiple: true, default: [] };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: "boolean" },
    url: text,
    dialect: text,
    model: text,
    history: text,
    tools: text,
    "max-tokens": text,
    "backoff-base": text,
    "stall-timeout": text,
    "fallback-model": texts,
    "tool-result": texts,
  },
});
const [, prompt] = positionals;
const number = (flag, unit = 1) => flags[flag] && Math.round(flags[flag] * unit);
const ctrlC = new AbortController();
process.on("SIGINT", () => ctrlC.abort());

const chat = await Conversation.open(flags.history, {
  baseURL: flags.url,
  dialect: flags.dialect,
  model: flags.model,
  fallbacks: flags["fallback-model"],
  tools: JSON.parse(readFileSync(flags.tools, "utf8")),
  maxTokens: number("max-tokens"),
  backoffBaseMs: number("backoff-base", 1000),
  stallTimeoutMs: number("stall-timeout", 1000),
});
try {
  for (const result of flags["tool-result"]) await chat.addResult(...result.split(/=(.*)/s, 2));
  console.log(JSON.stringify(await chat.send(prompt, { signal: ctrlC.signal })));
} catch (error) {
  if (!(error instanceof SettleError)) throw error;
  const { message, fault } = error;
  const failure = { outcome: "discarded", stop: fault?.stop, tool_calls: [], error: { message } };
  console.log(JSON.stringify(failure));
  process.exitCode = 1;
} finally {
  await chat.close();
}
