// Cancelling, closing, garbage collection and exit, at every step of a run.
import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { CancelledError, Conversation, History, tool } from "settle";
import { addon } from "../dist/addon.js";
import {
  calls,
  collectGarbage,
  cut,
  fetchOf,
  newPath,
  open,
  OPTIONS,
  runProgram,
  says,
  serve,
  stalls,
  start,
  transcript,
} from "./support.mjs";

const WHOLE_RUN = ["user: Go", "assistant: ", "tool: ", "assistant: Done"];

/** Options for a run with a fault, a call and an answer, which calls `step` wherever it can. */
function steppedRun(step) {
  const fetch = fetchOf(
    [cut(says("Lost")), calls({ id: "a", name: "step" }), says("Do", "ne")],
    step,
  );
  return {
    fetch,
    tools: [tool({ name: "step", run: step })],
    hooks: { validate: step, decide: step, request: step },
  };
}

/** A history may stop short only between commits. */
function assertWhole(messages) {
  assert.notEqual(messages.length, 1);
  assert.deepEqual(messages, WHOLE_RUN.slice(0, messages.length));
}

/** Does a run for each of its steps, with `act` at that step, and gives `check` how it ended. */
async function atEveryStep(t, act, check) {
  for (let target = 1, steps = 1; target <= steps; target++) {
    const history = await History.open(null);
    const [abort, interrupt] = [new AbortController(), new AbortController()];
    let count = 0;
    const step = () => void (++count === target && act({ chat, abort, interrupt }));
    const chat = await open(t, steppedRun(step), history);
    const options = {
      signal: abort.signal,
      interrupt: interrupt.signal,
      onEvent: step,
      onResult: step,
    };
    const ending = await chat.run("Go", options).catch((error) => error);

    check(ending, await transcript(await open(t, {}, history)));
    assert.equal(getEventListeners(abort.signal, "abort").length, 0);
    await history.close();
    steps = count + (count >= target ? 1 : 0);
    if (steps < target) assert.ok(target > 40);
  }
}

function assertCancelledOrDone(ending, messages) {
  assertWhole(messages);
  if (messages.length === WHOLE_RUN.length) assert.equal(ending.text, "Done");
  else assert.ok(ending instanceof CancelledError, ending.stack);
}

const endings = {
  "a signal": ({ abort }) => abort.abort(),
  "closing the conversation": ({ chat }) => void chat.close(),
};
for (const [name, act] of Object.entries(endings)) {
  test(`${name} cancels a run at every step`, (t) => atEveryStep(t, act, assertCancelledOrDone));
  test(`${name} cancels a run just after every step`, (t) =>
    atEveryStep(t, (parts) => setImmediate(act, parts), assertCancelledOrDone));
}

test("a run can be interrupted at every step", (t) =>
  atEveryStep(
    t,
    ({ interrupt }) => interrupt.abort(),
    (ending, messages) => {
      assert.equal(ending.outcome, "committed", ending.stack);
      assert.equal(messages[0], "user: Go");
      if (ending.text) assert.equal(messages.at(-1), `assistant: ${ending.text}`);
    },
  ));

test("a history can be closed at every step", async (t) => {
  for (let target = 1, hasFinished = false; !hasFinished; target++) {
    const history = await History.open(null);
    let count = 0;
    const step = () => void (++count === target && history.close());
    const ending = await (
      await open(t, steppedRun(step), history)
    )
      .run("Go", { onEvent: step })
      .catch((error) => error);
    hasFinished = count < target;
    assert.ok(
      ending.text === "Done" || (!hasFinished && ending instanceof CancelledError),
      ending.stack,
    );
    await history.close();
  }
});

test("garbage collection at every step takes nothing that a run needs", async (t) => {
  const path = newPath(t);
  const running = Conversation.open(path, { ...OPTIONS, ...steppedRun(collectGarbage) }).then(
    (chat) => chat.run("Go", { onEvent: collectGarbage }),
  );
  assert.equal((await running).text, "Done");
  assert.deepEqual(await transcript(await open(t, {}, path)), WHOLE_RUN);
});

test("a turn and a conversation that are dropped give up their connection and their file", async (t) => {
  const path = newPath(t);
  const { url, requests } = await serve(t, [stalls(says("A"))]);
  await (async () => {
    const chat = await Conversation.open(path, { ...OPTIONS, baseURL: url });
    const events = chat.stream("Hi")[Symbol.asyncIterator]();
    while ((await events.next()).value.type !== "text");
    assert.ok(existsSync(`${path}-wal`));
  })();
  while (existsSync(`${path}-wal`)) await collectGarbage();
  await requests[0].closed;
  assert.deepEqual(await transcript(await open(t, {}, path)), []);
});

test("leaving a loop at any event before the commit commits nothing", async (t) => {
  for (const last of ["request", "start", "text", "end", "commit"]) {
    const { chat } = await start(t, [says("A")]);
    for await (const { type } of chat.stream("Hi")) if (type === last) break;
    assert.deepEqual(
      await transcript(chat),
      last === "commit" ? ["user: Hi", "assistant: A"] : [],
      last,
    );
  }
});

test("an exception in a loop or in onEvent cancels the turn, and closes its connection", async (t) => {
  const { chat, requests } = await start(t, [stalls(says("A"))]);
  const onEvent = ({ type }) => assert.notEqual(type, "text");
  await assert.rejects(chat.send("Hi", { onEvent }), assert.AssertionError);
  await requests[0].closed;
  assert.deepEqual(await transcript(chat), []);
});

test("cancelling a web stream that is made of a turn cancels the turn", async (t) => {
  const { chat, requests } = await start(t, [stalls(says("A"))]);
  const reader = ReadableStream.from(chat.stream("Hi")).getReader();
  while ((await reader.read()).value.type !== "text");
  await reader.cancel();
  await requests[0].closed;
  assert.deepEqual(await transcript(chat), []);
});

test("a signal that has aborted sends nothing, and its reason is the cause", async (t) => {
  const { chat, requests } = await start(t, [says("A")]);
  await assert.rejects(chat.send("Hi", { signal: AbortSignal.abort("why") }), {
    name: "CancelledError",
    cause: "why",
  });
  assert.equal(requests.length, 0);
});

test("interrupting commits the text so far, even if the loop is then left", async (t) => {
  const { chat } = await start(t, [stalls(says("So far"))]);
  const turn = chat.stream("Hi");
  for await (const { type } of turn) {
    if (type !== "text") continue;
    turn.interrupt();
    break;
  }
  assert.deepEqual(await transcript(chat), ["user: Hi", "assistant: So far"]);
  assert.equal((await turn.finalMessage()).stop, "interrupted");
});

test("whatever is closed or has ended says so, or does nothing", async (t) => {
  const { chat } = await start(t, [says("A")]);
  const [ended, unbegun] = [chat.stream("Hi"), chat.stream("Later")];
  await ended.finalMessage();
  const queued = chat.messages();
  await Promise.all([chat.close(), chat[Symbol.asyncDispose]()]);

  assert.equal((await queued).length, 2);
  ended.cancel();
  ended.interrupt();
  assert.equal((await ended.finalMessage()).text, "A");
  for (const use of [
    unbegun.finalMessage(),
    chat.send("Hi"),
    chat.run(),
    chat.fork("b"),
    chat.usage(),
  ])
    await assert.rejects(use, { name: "UsageError", message: /closed/ });
});

test("the addon rejects a stale number and any wrong type", () => {
  const takeNothing = ["version", "keepAlive"];
  for (const name of Object.getOwnPropertyNames(addon).filter(
    (each) => !takeNothing.includes(each),
  ))
    for (const wrong of [undefined, -1, 2 ** 40, "text", {}, [], [7], new Float64Array(1)])
      assert.throws(() => addon[name](wrong, wrong, wrong, wrong), /UsageError|TypeError/, name);
});

test("Ctrl-C ends the process, and commits nothing", async (t) => {
  const path = newPath(t);
  const { url } = await serve(t, [says("A")]);
  assert.equal((await runProgram(["interrupted", path, url])).ending, "SIGINT");
  assert.deepEqual(await transcript(await open(t, {}, path)), []);
});

test("a process that closes nothing still exits by itself", async (t) => {
  const path = newPath(t);
  assert.deepEqual(await runProgram(["untidy", path]), { ending: 0, stdout: "", stderr: "" });
  assert.deepEqual(await transcript(await open(t, {}, path)), ["user: Hi", "assistant: A"]);
});

const newWorker = (workerData) =>
  new Worker(new URL("programs.mjs", import.meta.url), { workerData });

const exits = {
  process: async (words) => (await runProgram(words)).ending,
  worker: async (words) => (await once(newWorker(words), "exit"))[0],
};
for (const [name, run] of Object.entries(exits)) {
  test(`a ${name} can exit at every step`, async (t) => {
    for (let step = 1, ending; ending !== 0; step++) {
      const path = newPath(t);
      ending = await run(["exit", path, String(step)]);
      assert.ok(ending === 3 || (ending === 0 && step > 10), `${ending} at step ${step}`);
      assertWhole(await transcript(await open(t, {}, path)));
    }
  });
}

test("a worker can be terminated in the middle of its turns", async (t) => {
  const path = newPath(t);
  let reported = 0;
  for (let round = 1; round <= 8; round++) {
    const worker = newWorker(["busy", path]);
    const last = reported + round;
    worker.on("message", () => ++reported === last && worker.terminate());
    await once(worker, "exit");
  }
  const chats = await Promise.all(
    ["a", "b", "c"].map((conversation) => open(t, { conversation }, path)),
  );
  const messages = (await Promise.all(chats.map(transcript))).flat();
  assert.ok(messages.length >= 2 * reported);
  assert.match(messages.join(";") + ";", /^(user: Hi;assistant: AB;)+$/);
});
