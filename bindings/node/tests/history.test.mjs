// What is stored, and working on it without holding up the loop.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  BusyError,
  CancelledError,
  ConflictError,
  History,
  NotFoundError,
  StoreError,
  UsageError,
} from "settle";
import {
  cut,
  fetchOf,
  newPath,
  open,
  PNG,
  runProgram,
  says,
  start,
  transcript,
} from "./support.mjs";

/** Has another process hold the write lock, until the function that this gives is called. */
async function lock(t, path) {
  const script = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1]); db.execute("BEGIN IMMEDIATE"); print(flush=True); sys.stdin.read()`;
  const holder = spawn("python3", ["-c", script, path], { stdio: ["pipe", "pipe", "inherit"] });
  const unlock = () => holder.stdin.end();
  t.after(unlock);
  await once(holder.stdout, "data");
  return unlock;
}

test("messages, metadata and the journal are there after reopening", async (t) => {
  const path = newPath(t);
  const { chat } = await start(t, [cut(says("X")), says("A"), says("B")], {}, path);
  await chat.send("One", { metadata: { userId: 1 }, promptMetadata: [2], answerMetadata: "3" });
  await chat.send("Two");
  await chat.close();
  const again = await open(t, { create: false }, pathToFileURL(path));

  assert.deepEqual(await again.metadata(), { userId: 1 });
  assert.deepEqual(
    (await again.messages({ lastTurn: 1 })).map(({ metadata }) => metadata),
    [[2], "3"],
  );
  assert.deepEqual(
    (await again.messages({ firstTurn: -1 })).map(({ text }) => text),
    ["Two", "B"],
  );
  assert.deepEqual(
    (await again.attempts()).map(({ is_kept }) => is_kept),
    [false, true, true],
  );
  const { committed, wasted } = await again.usage();
  assert.deepEqual([committed.input, wasted.input], [40, 20]);
  await again.setMetadata(null);
  assert.equal(await again.metadata(), null);
});

test("a fork goes its own way, and outlives its parent", async (t) => {
  const { chat } = await start(t, [says("A"), says("B"), says("C")]);
  await chat.send("One");
  await chat.send("Two");
  const fork = await chat.fork("other", { turns: 1 });
  t.after(() => fork.close());
  await assert.rejects(chat.fork("other"), ConflictError);
  await chat.rewind(0);
  assert.deepEqual(await transcript(chat), []);
  await chat.close();
  await fork.send("Three");
  assert.deepEqual(await transcript(fork), [
    "user: One",
    "assistant: A",
    "user: Three",
    "assistant: C",
  ]);
});

test("conversations share a history, which lists them and closes them", async (t) => {
  const history = await History.open(newPath(t));
  const names = Array.from({ length: 50 }, (_, i) => `c${i + 10}`);
  const chats = await Promise.all(
    names.map((conversation) =>
      open(t, { conversation, fetch: fetchOf([says(conversation)]) }, history),
    ),
  );
  assert.deepEqual(
    await Promise.all(chats.map(async (chat) => (await chat.send("Hi")).text)),
    names,
  );

  await chats[0].rename("z'); --");
  await chats[1].delete();
  await chats[2].close();
  assert.deepEqual(
    (await history.list()).map(({ name }) => name),
    [...names.slice(2), chats[0].name],
  );
  await history.close();
  await assert.rejects(chats[3].messages(), UsageError);
  await assert.rejects(open(t, {}, history), UsageError);
});

test("another client's messages are imported and mended, and old media is cleared", async (t) => {
  const chat = await open(t);
  const image = {
    type: "image",
    source: { type: "base64", media_type: "image/png", data: PNG.toString("base64") },
  };
  const findings = await chat.importMessages(
    [
      { role: "user", content: [image] },
      { role: "assistant", content: [{ type: "tool_use", id: "a", name: "look", input: {} }] },
      { role: "user", content: "Never mind" },
      { role: "assistant", content: "Fine" },
    ],
    { dialect: "anthropic" },
  );
  assert.ok(findings.length > 0);
  assert.deepEqual(
    (await chat.clear({ media: true })).map(({ kind }) => kind),
    ["media"],
  );
  assert.doesNotMatch(JSON.stringify(await chat.export("Next")), /base64/);
});

test("of two turns at once, one commits and the other has its answer in its error", async (t) => {
  const chat = await open(t, { fetch: fetchOf([says("A"), says("A")], setImmediate) });
  const turns = [chat.stream("One"), chat.stream("Two")];
  for (const turn of turns) await turn[Symbol.asyncIterator]().next();
  await turns[0].finalMessage();
  await assert.rejects(
    turns[1].finalMessage(),
    (error) => error instanceof ConflictError && error.unstored.text === "A",
  );
  assert.deepEqual(await transcript(chat), ["user: One", "assistant: A"]);
});

test("a history that is missing or foreign says so", async (t) => {
  const path = newPath(t);
  await assert.rejects(open(t, { create: false }, path), NotFoundError);
  writeFileSync(path, "This is a letter, and not a database.\n".repeat(40));
  await assert.rejects(open(t, {}, path), StoreError);
  await assert.rejects(open(t, {}, "a\0b"), UsageError);
  await assert.rejects(History.open(), UsageError);
});

test("the loop goes on while a history is locked", async (t) => {
  const path = newPath(t);
  const { chat } = await start(t, [says("A"), says("B")], {}, path);
  await chat.send("One");
  const unlock = await lock(t, path);
  const waiting = Promise.all([chat.send("Two"), chat.setMetadata(1)]);

  // Only this loop can release the lock, and first it serves a whole turn.
  assert.equal((await (await start(t, [says("C")])).chat.send("Hi")).text, "C");
  unlock();
  assert.equal((await waiting)[0].text, "B");
});

test("a wait for a locked history can time out, or be cancelled", async (t) => {
  const path = newPath(t);
  const patient = await open(
    t,
    { fetch: fetchOf([says("A"), says("B")]), historyTimeoutMs: 3_600_000 },
    path,
  );
  await patient.send("One");
  const hasty = await open(t, { historyTimeoutMs: 20 }, path);
  await lock(t, path);

  await assert.rejects(hasty.setMetadata(1), BusyError);
  // An answer that was waiting to be stored is in a BusyError.
  const cancelled = patient.send("Two", { signal: AbortSignal.timeout(100) });
  await assert.rejects(
    cancelled,
    (error) => error instanceof CancelledError || error.unstored.text === "B",
  );
  assert.deepEqual(await transcript(patient), ["user: One", "assistant: A"]);
});

test("turns that wait hold no thread of Node's pool", async (t) => {
  assert.deepEqual(await runProgram(["crowd", newPath(t)], { UV_THREADPOOL_SIZE: "1" }), {
    ending: 0,
    stdout: "8\n",
    stderr: "",
  });
});
