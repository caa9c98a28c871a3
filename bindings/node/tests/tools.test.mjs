// Declaring tools, and the loop that runs them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { CancelledError, StepLimitError, tool } from "settle";
import { z } from "zod";
import { calls, newPath, PNG, runProgram, says, serve, start } from "./support.mjs";

const step = (n) => ({ id: `call_${n}`, name: "step", input: { n } });
const resultsIn = ({ body }) =>
  body.messages.at(-1).content.filter(({ type }) => type === "tool_result");
const textOf = ({ content }) => (typeof content === "string" ? content : content[0].text);

test("a zod tool is declared by its JSON Schema, and gets its defaults", async (t) => {
  const input = z.object({ n: z.number().describe("Which."), unit: z.string().default("km") });
  const tools = [
    tool({
      name: "step",
      description: "Steps.",
      input,
      run: (given, { callId }) => ({ ...given, callId }),
    }),
  ];
  const { chat, requests } = await start(t, [calls(step(1)), says("Done")], { tools });

  assert.equal((await chat.run("Go")).text, "Done");
  const [{ description, input_schema }] = requests[0].body.tools;
  assert.deepEqual(
    [description, input_schema.required, input_schema.properties.n],
    ["Steps.", ["n"], { type: "number", description: "Which." }],
  );
  assert.deepEqual(JSON.parse(textOf(resultsIn(requests[1])[0])), {
    n: 1,
    unit: "km",
    callId: "call_1",
  });
});

test("a call that does not fit its schema never runs", async (t) => {
  const inputs = [
    z.object({ n: z.number().min(2) }),
    z.object({ n: z.number().refine((n) => n >= 2) }),
    { type: "object", properties: { n: { minimum: 2 } } },
  ];
  for (const input of inputs) {
    const ran = [];
    const tools = [tool({ name: "step", input, run: ({ n }) => ran.push(n) })];
    const { chat, requests } = await start(t, [calls(step(1)), calls(step(2)), says("Done")], {
      tools,
    });
    await chat.run("Go");
    assert.deepEqual(ran, [2]);
    assert.equal(resultsIn(requests[1])[0].is_error, true);
  }
});

test("a Standard Schema with no JSON Schema is rejected", () => {
  const input = { "~standard": { version: 1, vendor: "old", validate: (value) => ({ value }) } };
  assert.throws(() => tool({ name: "a", input, run() {} }), {
    name: "UsageError",
    message: /old schema/,
  });
});

test("whatever a tool gives or throws becomes its result", async (t) => {
  const loop = {};
  loop.self = loop;
  const outcomes = [
    [() => Promise.reject(new RangeError("too far")), /RangeError: too far/, true],
    [() => Promise.reject({ code: 7 }), /code: 7/, true],
    [() => loop, /circular/, true],
    [() => () => 1, /function/, true],
    [() => Buffer.from("PK\x03\x04\0\0"), /Error/, true],
    [() => ["Look:", PNG], /Look:.*image\/png/, false],
    [() => [1, "a"], /\[1,\\"a\\"\]/, false],
    [() => new Map([["a", new Set([1n])]]), /\{\\"a\\":\[\\"1\\"\]\}/, false],
    [() => undefined, /call_/, false],
  ];
  const tools = [tool({ name: "step", run: ({ n }) => outcomes[n][0]() })];
  const { chat, requests } = await start(
    t,
    [calls(...outcomes.map((_, n) => step(n))), says("Done")],
    { tools },
  );
  await chat.run("Go");

  assert.equal(resultsIn(requests[1]).length, outcomes.length);
  for (const [n, result] of resultsIn(requests[1]).entries()) {
    assert.match(JSON.stringify(result), outcomes[n][1]);
    assert.equal(result.is_error ?? false, outcomes[n][2]);
  }
});

test("a free-form tool gets text", async (t) => {
  const tools = [
    tool({ name: "shout", format: { type: "text" }, run: (text) => text.toUpperCase() }),
  ];
  const { chat, requests } = await start(
    t,
    [calls({ id: "a", name: "shout", input: { input: "hey" } }), says("Done")],
    { tools },
  );
  await chat.run("Go");
  assert.equal(textOf(resultsIn(requests[1])[0]), "HEY");
});

test("a run stops at maxSteps, and can go on", async (t) => {
  const ran = [];
  const tools = [tool({ name: "step", run: ({ n }) => ran.push(n) })];
  const { chat, requests } = await start(t, [calls(step(1)), calls(step(2)), says("Done")], {
    tools,
  });

  await assert.rejects(chat.run("Go", { maxSteps: 2, toolChoice: "required" }), StepLimitError);
  assert.deepEqual(
    requests.map(({ body }) => body.tool_choice?.type ?? "auto"),
    ["any", "auto"],
  );
  assert.deepEqual(await chat.openCalls(), [step(2)]);
  assert.equal((await chat.run()).text, "Done");
  assert.deepEqual(ran, [1, 2]);
});

test("after kill -9, a run resumes with only the calls that have no result", async (t) => {
  const path = newPath(t);
  const { url } = await serve(t, [calls(step(1), step(2), step(3))]);
  assert.equal((await runProgram(["crash", path, url])).ending, "SIGKILL");

  const tools = [tool({ name: "step", run: () => "second run" })];
  const { chat, requests } = await start(t, [says("Done")], { tools }, path);
  assert.equal((await chat.run()).text, "Done");
  assert.deepEqual(resultsIn(requests[0]).map(textOf), ["first run", "second run", "second run"]);
  assert.equal((await chat.run()).text, "Done");
  assert.equal(requests.length, 1);
});

test("parallel tools run at once, and each result is stored as it comes", async (t) => {
  const stored = new EventTarget();
  const run = ({ n }) => (n === 1 ? once(stored, "call_2").then(() => chat.openCalls()) : "quick");
  const { chat, requests } = await start(t, [calls(step(1), step(2)), says("Done")], {
    tools: [tool({ name: "step", run })],
  });
  await chat.run("Go", {
    parallel: true,
    onResult: (_, { id }) => stored.dispatchEvent(new Event(id)),
  });
  assert.deepEqual(resultsIn(requests[1]).map(textOf), [JSON.stringify([step(1)]), "quick"]);
});

test("cancelling keeps the result of a tool that finishes, and leaves the other calls open", async (t) => {
  for (const doesFinish of [true, false]) {
    const abort = new AbortController();
    const run = (_, { signal }) => {
      abort.abort();
      if (!doesFinish) signal.throwIfAborted();
    };
    const { chat } = await start(t, [calls(step(1), step(2))], {
      tools: [tool({ name: "step", run })],
    });
    await assert.rejects(chat.run("Go", { signal: abort.signal }), CancelledError);
    assert.deepEqual(await chat.openCalls(), doesFinish ? [step(2)] : [step(1), step(2)]);
  }
});

test("closing keeps the result of a tool that finishes", async (t) => {
  const path = newPath(t);
  const run = async (_, { signal }) => {
    await chat.close();
    return String(signal.aborted);
  };
  const { chat } = await start(
    t,
    [calls(step(1), step(2))],
    { tools: [tool({ name: "step", run })] },
    path,
  );
  await assert.rejects(chat.run("Go"), CancelledError);
  assert.deepEqual(await (await start(t, [], {}, path)).chat.openCalls(), [step(2)]);
});

test("a tool with no function is the caller's to run", async (t) => {
  const { chat, requests } = await start(t, [calls(step(1)), says("Done")], {
    tools: [{ name: "step" }],
  });
  await assert.rejects(chat.run("Go"), { name: "UsageError", message: /addResult/ });
  await assert.rejects(chat.addResult("unknown", "x"), /unknown/);
  await chat.addResult("call_1", "By hand", { isError: true });
  assert.equal((await chat.send()).text, "Done");
  assert.deepEqual(
    resultsIn(requests[1]).map((result) => [textOf(result), result.is_error]),
    [["By hand", true]],
  );
});
