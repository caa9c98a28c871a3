// A scripted server in Anthropic's dialect, and conversations that end with their test.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Conversation } from "settle";

export const KEY = "sk-dummy-0123456789abcdef";
export const PNG = Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01", "latin1");
export const SSE = { "content-type": "text/event-stream", "request-id": "req_1" };

const frame = (type, members) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...members })}\n\n`;

function blockFrames(block, index) {
  const isText = Array.isArray(block);
  const input = JSON.stringify(block.input ?? {});
  const deltas = isText
    ? block.map((text) => ({ type: "text_delta", text }))
    : [input.slice(0, -3), input.slice(-3)].map((partial_json) => ({
        type: "input_json_delta",
        partial_json,
      }));
  const content_block = isText
    ? { type: "text", text: "" }
    : { type: "tool_use", ...block, input: {} };
  return [
    frame("content_block_start", { index, content_block }),
    ...deltas.map((delta) => frame("content_block_delta", { index, delta })),
    frame("content_block_stop", { index }),
  ];
}

function frames(blocks, stop_reason) {
  const usage = { input_tokens: 20, output_tokens: 1 };
  return [
    frame("message_start", {
      message: { id: "msg_1", role: "assistant", model: "m", content: [], usage },
    }),
    ...blocks.flatMap(blockFrames),
    frame("message_delta", { delta: { stop_reason }, usage: { output_tokens: 9 } }),
    frame("message_stop"),
  ];
}

/** The frames of an answer with these deltas of text, or with these calls. */
export const says = (...deltas) => frames([deltas], "end_turn");
export const calls = (...blocks) => frames(blocks, "tool_use");

/** Replies that break off after the first delta. */
export const cut = (answer) => answer.slice(0, 3);
export const stalls = (answer) => (response) =>
  response.writeHead(200, SSE).write(cut(answer).join(""));

export const fails = (status, type, message) => (response) =>
  response
    .writeHead(status, { "content-type": "application/json", "request-id": "req_9" })
    .end(JSON.stringify({ type: "error", error: { type, message } }));

/** Each request gets the next reply, which is frames or a function of the response. */
export async function serve(t, replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const closed = once(response, "close");
    const body = await json(request).catch(() => null);
    const reply =
      replies[requests.length] ?? fails(401, "authentication_error", "no reply is left");
    requests.push({ url: request.url, headers: request.headers, body, closed });
    if (Array.isArray(reply)) response.writeHead(200, SSE).end(reply.join(""));
    else reply(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A fetch that gives each answer one frame a read, and calls `onStep` before all that it does. */
export function fetchOf(answers, onStep = () => {}) {
  const left = [...answers];
  return async () => {
    const pieces = [...left.shift()];
    const pull = async (stream) => {
      await onStep();
      if (pieces.length > 0) stream.enqueue(Buffer.from(pieces.shift()));
      else stream.close();
    };
    await onStep();
    return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), { headers: SSE });
  };
}

/** Port 9 is one that fetch refuses by itself, so nothing is ever sent to this URL. */
export const OPTIONS = {
  model: "m",
  dialect: "anthropic",
  baseURL: "http://127.0.0.1:9",
  apiKey: KEY,
  environment: false,
  backoffBaseMs: 1,
};

export async function open(t, options, history = null) {
  const chat = await Conversation.open(history, { ...OPTIONS, ...options });
  t.after(() => chat.close());
  return chat;
}

/** A conversation on a server of its own. */
export async function start(t, replies, options, history) {
  const { url, requests } = await serve(t, replies);
  return { chat: await open(t, { baseURL: url, ...options }, history), requests, url };
}

export function newPath(t) {
  const folder = mkdtempSync(join(tmpdir(), "settle-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return join(folder, "chat.db");
}

/** Each stored message but the system's, as "role: text". */
export async function transcript(chat) {
  const messages = await chat.messages();
  return messages
    .filter(({ role }) => role !== "system")
    .map(({ role, text }) => `${role}: ${text}`);
}

export async function collectGarbage() {
  await setImmediate();
  globalThis.gc();
  await setImmediate();
}

/** Runs one of programs.mjs in a process of its own, with only these variables. */
export function runProgram(words, env = {}) {
  const path = fileURLToPath(new URL("programs.mjs", import.meta.url));
  const { LD_PRELOAD, ASAN_OPTIONS } = process.env;
  const options = { env: { LD_PRELOAD, ASAN_OPTIONS, ...env } };
  return new Promise((resolve) => {
    execFile(process.execPath, ["--expose-gc", path, ...words], options, (error, stdout, stderr) =>
      resolve({ ending: error?.signal ?? error?.code ?? 0, stdout, stderr }),
    );
  });
}
