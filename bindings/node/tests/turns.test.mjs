// One turn: its events, its recovery, its errors and its options.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import * as settle from "settle";
import { z } from "zod";
import {
  calls,
  cut,
  fails,
  fetchOf,
  KEY,
  open,
  PNG,
  says,
  serve,
  SSE,
  stalls,
  start,
  transcript,
} from "./support.mjs";

const { judge, Media, UsageError } = settle;
const repositoryFile = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

test("a turn streams, commits, and is part of the next request", async (t) => {
  const { chat, requests } = await start(t, [says("Hé", "llo 🌧"), says("Yes")], {
    system: "Be brief.",
  });
  const turn = chat.stream("Hi");
  const events = [];
  for await (const event of turn) events.push(event);
  const answer = await turn.finalMessage();

  assert.deepEqual(
    [...new Set(events.map(({ type }) => type))],
    ["request", "start", "text", "end", "commit"],
  );
  assert.equal(events.map(({ text }) => text).join(""), "Héllo 🌧");
  assert.deepEqual([answer.text, answer.stop, answer.usage.output], ["Héllo 🌧", "end", 9]);
  assert.deepEqual(structuredClone(answer).blocks, [{ kind: "text", text: "Héllo 🌧" }]);
  assert.equal(answer.message.content[0].text, "Héllo 🌧");
  assert.equal(answer.attempts[0].request_id, "req_1");
  await chat.send("Sure?");
  assert.deepEqual(
    requests[1].body.messages.map(({ role }) => role),
    ["user", "assistant", "user"],
  );
  assert.match(JSON.stringify(requests[1].body.system), /Be brief/);
  assert.equal(requests[1].headers["x-api-key"], KEY);
});

test("deltas that come in one read stay apart, each with its own block", async (t) => {
  const { chat } = await start(t, [
    calls(["A", "B"], ["C", "+\0", "{🌧"], { id: "a", name: "look", input: { n: 10 } }),
  ]);
  const deltas = [];
  await chat.send("Hi", { onEvent: (event) => event.text && deltas.push(event) });
  const [first] = deltas;
  assert.deepEqual(
    deltas.map(({ type, block, text }) => `${type} ${block - first.block} ${text}`),
    ["text 0 A", "text 0 B", "text 1 C", "text 1 +\0", "text 1 {🌧", 'input 2 {"n":', "input 2 10}"],
  );
});

const resets = (answer) => (response) =>
  response.writeHead(200, SSE).write(cut(answer).join(""), () => response.socket.destroy());

for (const [kind, breakOff] of Object.entries({ cut, reset: resets, stall: stalls })) {
  test(`what was shown before a ${kind} is retracted`, async (t) => {
    const options = kind === "stall" ? { stallTimeoutMs: 1000 } : {};
    const { chat, requests } = await start(t, [breakOff(says("Wrong")), says("Right")], options);
    const shown = new Map();
    const onEvent = ({ type, block, text }) => {
      if (type === "text") shown.set(block, text);
      if (type === "retract") assert.ok(shown.delete(block));
    };
    const { attempts } = await chat.send("Hi", { onEvent });

    await requests[0].closed;
    assert.deepEqual([...shown.values()], ["Right"]);
    assert.equal(attempts[0].error.kind, kind);
    assert.deepEqual(await transcript(chat), ["user: Hi", "assistant: Right"]);
  });
}

test("a slow loop is not taken for a stalled server", async (t) => {
  const chat = await open(t, {
    fetch: fetchOf([says("A", "B")]),
    stallTimeoutMs: 20,
    maxBackoffs: 0,
  });
  const { attempts } = await chat.send("Hi", { onEvent: () => setTimeout(50) });
  assert.equal(attempts.length, 1);
});

for (const [name, status, type] of [
  ["AuthError", 401, "authentication_error"],
  ["RateLimitError", 429, "rate_limit_error"],
  ["ServerError", 529, "overloaded_error"],
  ["BadRequestError", 400, "invalid_request_error"],
]) {
  test(`a ${status} gives ${name} with its status, request id and attempts, and no key`, async (t) => {
    const { chat, requests } = await start(t, Array(16).fill(fails(status, type, `No, ${KEY}.`)));
    const error = await chat.send("Hi").catch((thrown) => thrown);

    assert.ok(error instanceof settle[name] && error instanceof settle.FaultError);
    assert.deepEqual(
      [error.name, error.status, error.requestId, error.code],
      [name, status, "req_9", type],
    );
    assert.equal(error.attempts.length, requests.length);
    assert.match(error.message, /^No, /);
    assert.ok(!inspect([error, chat], { depth: null, showHidden: true }).includes(KEY));
    assert.deepEqual(await transcript(chat), []);
  });
}

test("a loop throws after its last event", async (t) => {
  const { chat } = await start(t, [cut(says("A"))], { maxBackoffs: 0 });
  const types = [];
  await assert.rejects(async () => {
    for await (const { type } of chat.stream("Hi")) types.push(type);
  }, settle.NetworkError);
  assert.deepEqual(types.slice(-3), ["retract", "decision", "fail"]);
});

test("what fetch throws is classed by its cause", async (t) => {
  for (const [code, kind, count] of [
    ["ECONNREFUSED", "connect", 5],
    ["CERT_HAS_EXPIRED", "certificate", 1],
  ]) {
    const thrown = new TypeError("fetch failed", {
      cause: Object.assign(new Error("why"), { code }),
    });
    const chat = await open(t, { fetch: () => Promise.reject(thrown) });
    const error = await chat.send("Hi").catch((caught) => caught);
    assert.deepEqual(
      [error.name, error.kind, error.attempts.length],
      ["NetworkError", kind, count],
    );
    assert.equal(error.cause, thrown);
    assert.match(error.message, /why/);
  }
});

test("a response that is compressed unasked is read", async (t) => {
  const body = gzipSync(says("A".repeat(1000)).join(""));
  const headers = { ...SSE, "content-encoding": "gzip", "content-length": body.length };
  const { chat } = await start(t, [(response) => response.writeHead(200, headers).end(body)]);
  assert.equal((await chat.send("Hi")).text.length, 1000);
});

test("a redirect is not followed", async (t) => {
  const other = await serve(t, [says("A")]);
  const { chat } = await start(t, [
    (response) => response.writeHead(307, { location: other.url }).end(),
  ]);
  await assert.rejects(chat.send("Hi"), { status: 307 });
  assert.equal(other.requests.length, 0);
});

test("a turn's timeout ends a request that is never answered", async (t) => {
  const chat = await open(t, { fetch: () => new Promise(() => {}), turnTimeoutMs: 20 });
  await assert.rejects(chat.send("Hi"), { name: "TimeoutError", kind: "deadline" });
});

test("a fallback is on the first model's server", async (t) => {
  const overload = fails(529, "overloaded_error", "Overloaded");
  const { chat, requests } = await start(t, [overload, overload, says("A")], {
    fallbacks: ["second"],
  });
  await chat.send("Hi");
  assert.deepEqual(
    requests.map(({ body }) => body.model),
    ["m", "m", "second"],
  );
});

test("settings, extra headers and extra body hold for a conversation or for one turn", async (t) => {
  const options = {
    maxTokens: 77,
    extraHeaders: { "X-Team": "blå" },
    extraBody: { top_k: 3 },
    tools: [{ name: "look" }],
  };
  const { chat, requests } = await start(t, [says("A"), says("B")], options);
  await chat.send("Hi", {
    model: "other",
    toolChoice: "none",
    extraBody: { top_p: 0.5 },
    note: "It is late.",
  });
  await chat.send("Again");
  const [first, second] = requests.map(({ body }) => [
    body.model,
    body.max_tokens,
    body.top_k,
    body.top_p,
    body.tool_choice?.type,
  ]);

  assert.deepEqual(first, ["other", 77, 3, 0.5, "none"]);
  assert.deepEqual(second, ["m", 77, 3, undefined, undefined]);
  assert.equal(Buffer.from(requests[0].headers["x-team"], "latin1").toString(), "blå");
  assert.match(JSON.stringify(requests[0].body.messages), /It is late/);
});

test("a prompt takes text, bytes and URLs, in order", async (t) => {
  const chat = await open(t);
  const { messages } = await chat.export([
    "a\0\ud800",
    PNG,
    Media.url("https://example.com/a.pdf"),
  ]);
  const [text, image, document] = messages[0].content;
  assert.equal(text.text, "a\0\ufffd");
  assert.deepEqual(
    [image.source.media_type, image.source.data],
    ["image/png", PNG.toString("base64")],
  );
  assert.deepEqual([document.type, document.source.url], ["document", "https://example.com/a.pdf"]);
});

test("an answer is held to a JSON Schema, and parsed", async (t) => {
  const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const { chat } = await start(t, [says('{"n": "one"}'), says('{"n": 1}')]);
  const { parsed, attempts } = await chat.send("Count", { schema });
  assert.deepEqual(parsed, { n: 1 });
  assert.equal(attempts[0].error.kind, "invalid_input");
});

test("a zod schema's refinements are corrected, and its transforms applied", async (t) => {
  const schema = z.object({
    n: z
      .number()
      .refine((n) => n % 2 === 0, "must be even")
      .transform(String),
  });
  const { chat, requests } = await start(t, [says('{"n": 1}'), says('{"n": 2}')]);
  assert.deepEqual((await chat.send("Count", { schema })).parsed, { n: "2" });
  assert.match(JSON.stringify(requests[1].body.messages), /n: must be even/);
});

test("a call's unfinished arguments can be previewed", async (t) => {
  const fetch = fetchOf([calls({ id: "a", name: "write", input: { path: "x", text: "abcd" } })]);
  const turn = (await open(t, { fetch })).stream("Hi");
  const previews = [];
  for await (const { type, block } of turn)
    if (type === "input") previews.push(turn.preview(block));
  assert.deepEqual(previews[0], { members: { path: "x" }, pointer: "/text", text: "abc" });
  assert.equal(turn.preview(0), undefined);
});

test("a wrong option is named, and nothing is sent", async (t) => {
  for (const [options, words] of [
    [{ temperature: 1 }, /temperature.*extra body/],
    [{ maxTokens: "many" }, /max_tokens/],
    [{ maxTokens: NaN }, /max_tokens/],
    [{ dialect: "morse" }, /morse|dialect/],
    [{ hooks: { validat() {} } }, /validat|hooks/],
    [{ hooks: { validate: true } }, /validate/],
    [{ extraHeaders: { a: "b\r\nc: d" } }, /header/],
    [{ extraHeaders: new Headers({ a: "b" }) }, /extra_headers/],
    [{ tools: [{ name: "a", run() {} }] }, /tool\(\)/],
    [{ tools: {} }, /tools/],
    [{ fallbacks: "second" }, /fallbacks/],
    [{ fetch: "yes" }, /fetch/],
    [{ connectTimeoutMs: 1 }, /connectTimeoutMs/],
    [{ conversation: 5 }, /conversation/],
    [{ historyTimeoutMs: "1" }, /historyTimeoutMs/],
  ]) {
    await assert.rejects(open(t, options), { name: "UsageError", message: words });
  }
  const { chat, requests } = await start(t, []);
  for (const prompt of ["", [], 5, { text: "a" }, Buffer.from([0, 1, 2, 255]), undefined])
    await assert.rejects(chat.send(prompt), UsageError);
  for (const options of [{ effort: "vast" }, { signal: {} }, { maxSteps: 1 }, { metadata: 1n }])
    await assert.rejects(chat.send("Hi", options), UsageError);
  assert.equal(requests.length, 0);
});

test("a captured response is judged without a network", () => {
  const whole = says("Hello");
  assert.equal(judge(whole.join("")).text, "Hello");
  const { outcome, error, decision } = judge(Buffer.from(cut(whole).join("")));
  assert.deepEqual([outcome, error.kind, decision.kind], ["discarded", "cut", "backoff"]);
  assert.equal(judge(whole.join(""), { maxContentBytes: 2 }).error.kind, "too_large");
  assert.equal(judge("").outcome, "discarded");
});

test("the types and the version agree with the library's", () => {
  const namesIn = (text) => text.match(/"[\w-]+"/g).sort();
  const lists = { FaultKind: "FAULT_KINDS", DecisionKind: "DECISION_KINDS" };
  for (const [type, list] of Object.entries(lists)) {
    const [ours] = repositoryFile("bindings/node/src/data.ts").match(`type ${type} =[^;]*`);
    const [theirs] = repositoryFile("include/settle/names.h").match(
      `#define SETTLE_${list}[^]*?\n\n`,
    );
    assert.deepEqual(namesIn(ours), namesIn(theirs));
  }
  for (const name of namesIn(repositoryFile("bindings/common/errors.c").replace(/#.*/g, "")))
    assert.equal(typeof settle[JSON.parse(name)], "function", name);
  assert.equal(settle.version, JSON.parse(repositoryFile("package.json")).version);
});
