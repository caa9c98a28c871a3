// Times the official TypeScript SDKs reading answers to their final message.
//
// usage: node sdks.mjs FOLDER DIALECT read BUDGET_MS TRACE...   from memory, in 16 KiB reads
//        node sdks.mjs FOLDER DIALECT streams URL COUNT         so many at once, from a server
//        node sdks.mjs FOLDER DIALECT long URL                  one at a time, from a server
//        node sdks.mjs FOLDER DIALECT frames TRACE              from memory, one event a read
// FOLDER holds the node_modules of package.json. With a DIALECT of settle:DIALECT:HISTORY, settle's
// own package reads instead.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

const READ_BYTES = 16384;
const LEAST_SAMPLES = 3;
const MEAN_BUDGET_SECONDS = 0.5;

const [folder, dialect, mode, ...operands] = process.argv.slice(2);
const require = createRequire(`${folder}/`);
const model = "bench";
const prompt = "Go on with the next step.";
const messages = [{ role: "user", content: prompt }];
const options = (baseURL) => ({ apiKey: "unused", baseURL, maxRetries: 0, logLevel: "off" });

// AWS's SDK has no call that gives a final message, so its readers only join the deltas.
function bedrockClient(endpoint) {
  const { BedrockRuntime } = require("@aws-sdk/client-bedrock-runtime");
  const credentials = { accessKeyId: "unused", secretAccessKey: "unused" };
  const handle = async () => {
    const { body } = await fetch(endpoint);
    return { response: { statusCode: 200, headers: {}, body: Readable.fromWeb(body) } };
  };
  const requestHandler = { handle };
  return new BedrockRuntime({ endpoint, region: "us-east-1", credentials, requestHandler });
}

// Each makes a client, and returns a function that reads one answer with it.
const readers = {
  anthropic(url) {
    const client = new (require("@anthropic-ai/sdk").Anthropic)(options(url));
    return () => client.messages.stream({ model, max_tokens: 32000, messages }).finalMessage();
  },
  "openai-chat"(url) {
    const client = new (require("openai").OpenAI)(options(url));
    return () => client.chat.completions.stream({ model, messages }).finalChatCompletion();
  },
  "openai-responses"(url) {
    const client = new (require("openai").OpenAI)(options(url));
    return () => client.responses.stream({ model, input: prompt }).finalResponse();
  },
  gemini(baseUrl) {
    const { GoogleGenAI } = require("@google/genai");
    const { models } = new GoogleGenAI({ apiKey: "unused", httpOptions: { baseUrl } });
    return async () => {
      let text = "";
      for await (const chunk of await models.generateContentStream({ model, contents: prompt })) {
        text += chunk.text;
      }
      return text;
    };
  },
  converse(url) {
    const client = bedrockClient(url);
    const request = { modelId: model, messages: [{ role: "user", content: [{ text: prompt }] }] };
    return async () => {
      let text = "";
      for await (const event of (await client.converseStream(request)).stream) {
        const delta = event.contentBlockDelta?.delta;
        text += delta?.text ?? delta?.toolUse?.input ?? "";
      }
      return text;
    };
  },
  invoke(url) {
    const client = bedrockClient(url);
    const request = { modelId: model, body: JSON.stringify({ messages }) };
    const decoder = new TextDecoder();
    return async () => {
      let text = "";
      for await (const { chunk } of (await client.invokeModelWithResponseStream(request)).body) {
        const { delta } = JSON.parse(decoder.decode(chunk.bytes));
        text += delta?.text ?? delta?.partial_json ?? "";
      }
      return text;
    };
  },
};

// It takes each event and the final message, and commits each answer to a conversation of its own.
function settleReader(baseURL) {
  const { Conversation, History } = require(fileURLToPath(new URL("../../..", import.meta.url)));
  const [, name, path] = dialect.split(":");
  const server = { baseURL, model, dialect: name, apiKey: "unused", maxRequests: 1 };
  const opening = History.open(path);
  return async () => {
    const chat = await Conversation.open(await opening, { ...server, conversation: randomUUID() });
    let shown = 0;
    const turn = chat.stream(prompt);
    for await (const event of turn) if (event.type === "text") shown += event.text.length;
    const { text } = await turn.finalMessage();
    await chat.close();
    assert.equal(shown, text.length);
  };
}

const makeReader = dialect.startsWith("settle:") ? settleReader : readers[dialect];

// One of AWS's frames starts with its size, and a server-sent event ends with a blank line.
function splitFrames(trace) {
  if (trace[0] !== 0)
    return trace
      .toString()
      .split(/(?<=\n\r?\n)/)
      .map((text) => Buffer.from(text));
  const frames = [];
  for (let at = 0; at < trace.length;)
    frames.push(trace.subarray(at, (at += trace.readUInt32BE(at))));
  return frames;
}

function respondWithFrames(frames) {
  let next = 0;
  const pull = (stream) => (next < frames.length ? stream.enqueue(frames[next++]) : stream.close());
  const type = frames[0][0] === 0 ? "application/vnd.amazon.eventstream" : "text/event-stream";
  return new Response(new ReadableStream({ pull }), { headers: { "content-type": type } });
}

function respondWith(trace) {
  let at = 0;
  const pull = (stream) =>
    at < trace.length ? stream.enqueue(trace.subarray(at, (at += READ_BYTES))) : stream.close();
  const headers = { "content-type": "text/event-stream" };
  return new Response(new ReadableStream({ pull }), { headers });
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

// The lesser of two measures: the clock counts the millisecond that OpenAI's SDK sleeps before a
// request, and CPU time counts the threads that compile and collect garbage.
async function bestSeconds(read, budgetMs) {
  const deadline = cpuSeconds() + budgetMs / 1e3;
  let best = Infinity;
  for (let taken = 0; taken < LEAST_SAMPLES || cpuSeconds() < deadline; taken++) {
    const cpuStart = cpuSeconds();
    const startMs = performance.now();
    await read();
    best = Math.min(best, (performance.now() - startMs) / 1e3, cpuSeconds() - cpuStart);
  }
  return best;
}

// It counts every thread, and every collection of garbage.
async function meanCpuSeconds(read) {
  const start = cpuSeconds();
  let taken = 0;
  for (; taken < LEAST_SAMPLES || cpuSeconds() < start + MEAN_BUDGET_SECONDS; taken++) await read();
  return (cpuSeconds() - start) / taken;
}

async function printWarmMean(read) {
  await meanCpuSeconds(read);
  console.log(JSON.stringify({ seconds: await meanCpuSeconds(read) }));
}

// Each mode does its work twice and reports the second, which runs on compiled code.
const modes = {
  async read(budgetMs, ...paths) {
    let trace;
    globalThis.fetch = async () => respondWith(trace);
    const read = makeReader("http://unused.invalid");
    for (const isWarm of [false, true]) {
      for (const path of paths) {
        trace = readFileSync(path);
        const result = await bestSeconds(read, Number(budgetMs)).then(
          (seconds) => ({ seconds }),
          () => ({ threw: 1 }),
        );
        if (isWarm) console.log(JSON.stringify(result));
      }
    }
  },
  long: (url) => printWarmMean(makeReader(url)),
  frames(path) {
    const frames = splitFrames(readFileSync(path));
    globalThis.fetch = async () => respondWithFrames(frames);
    return printWarmMean(makeReader("http://unused.invalid"));
  },
  async streams(url, count) {
    const read = makeReader(url);
    const wave = () => Promise.all(Array.from({ length: Number(count) }, read));
    await wave();
    const start = cpuSeconds();
    await wave();
    console.log(JSON.stringify({ seconds: cpuSeconds() - start }));
  },
};

console.warn = () => {}; // Gemini's SDK warns of each part that is not text
await modes[mode](...operands);
