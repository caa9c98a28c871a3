// The caller's say in a turn, and credentials that are functions.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { inspect } from "node:util";
import { CancelledError, UsageError, VetoError } from "settle";
import { cut, fails, KEY, says, start, transcript } from "./support.mjs";

test("validate vetoes with false, and has the model correct its answer with a string", async (t) => {
  const verdicts = [false, "Shorter.", true];
  const seen = [];
  const validate = ({ text }) => setImmediate(verdicts[seen.push(text) - 1]);
  const { chat, requests } = await start(t, [says("A"), says("B"), says("C")], {
    hooks: { validate },
  });

  await assert.rejects(chat.send("Hi"), VetoError);
  assert.deepEqual(await transcript(chat), []);
  assert.equal((await chat.send("Hi")).text, "C");
  assert.deepEqual(seen, ["A", "B", "C"]);
  assert.match(JSON.stringify(requests[2].body.messages), /Shorter\./);
});

for (const name of ["validate", "decide", "request"]) {
  test(`a ${name} hook that throws, rejects or gives nonsense commits nothing`, async (t) => {
    const error = new Error("mine");
    const thrower = (thrown) => () => {
      throw thrown;
    };
    for (const [hook, expected] of [
      [thrower(error), (thrown) => thrown === error],
      [thrower(undefined), (thrown) => thrown === undefined],
      [() => setImmediate().then(thrower(error)), (thrown) => thrown === error],
      [() => 7, UsageError],
    ]) {
      const { chat } = await start(t, [cut(says("A")), says("B")], { hooks: { [name]: hook } });
      await assert.rejects(chat.send("Hi"), expected);
      assert.deepEqual(await transcript(chat), []);
    }
  });
}

test("a hook that throws commits nothing of an interrupted turn", async (t) => {
  const validate = async () => {
    turn.interrupt();
    await setImmediate();
    throw new RangeError("mine");
  };
  const { chat } = await start(t, [says("A")], { hooks: { validate } });
  const turn = chat.stream("Hi");
  await assert.rejects(turn.finalMessage(), RangeError);
  assert.deepEqual(await transcript(chat), []);
});

test("decide can retry with another key", async (t) => {
  const decide = ({ kind }, { decision }) => ({
    decision: "backoff",
    waitMs: 0,
    apiKey: "sk-second",
    reason: `${kind}, ${decision}`,
  });
  const { chat, requests } = await start(t, [fails(401, "authentication_error", "No"), says("A")], {
    hooks: { decide },
  });
  const { attempts } = await chat.send("Hi");
  assert.equal(attempts[0].decision.reason, "auth, fail");
  assert.deepEqual(
    requests.map(({ headers }) => headers["x-api-key"]),
    [KEY, "sk-second"],
  );
});

test("request sees the body and adds headers, also as a class's method", async (t) => {
  class Tracer {
    prefix = "size-";
    async request({ body }) {
      return { "x-trace": this.prefix + body.length };
    }
  }
  const { chat, requests } = await start(t, [says("A")], { hooks: new Tracer() });
  await chat.send("Hi");
  assert.equal(requests[0].headers["x-trace"], `size-${requests[0].headers["content-length"]}`);
});

test("compact can give the summary, and one that throws stores none", async (t) => {
  const summaries = [
    () => Promise.reject(new RangeError("mine")),
    (text) => `Hail: ${text.includes("Hail")}`,
  ];
  const long = "Hail ".repeat(200);
  const { chat, requests } = await start(t, [says(long), says(long)], {
    hooks: { compact: (text) => summaries.shift()(text) },
  });
  await chat.send("One");
  await chat.send("Two");
  await assert.rejects(chat.compact(), RangeError);
  assert.equal((await chat.compact()).text, "Hail: true");
  assert.match(JSON.stringify(await chat.export("Next")), /Hail: true/);
  assert.equal(requests.length, 2);
});

test("a hook that waits is told when its turn is cancelled, and its answer is ignored", async (t) => {
  const abort = new AbortController();
  let told;
  const validate = (_, { signal }) => {
    told = once(signal, "abort").then(() => true);
    abort.abort();
    return told;
  };
  const { chat } = await start(t, [says("A")], { hooks: { validate } });
  await assert.rejects(chat.send("Hi", { signal: abort.signal }), CancelledError);
  await told;
  assert.deepEqual(await transcript(chat), []);
});

test("a key that is a function is asked before each request, and is masked", async (t) => {
  let count = 0;
  const apiKey = async () => `sk-$&-fresh-key-${++count}`;
  const { chat, requests } = await start(
    t,
    [cut(says("A")), fails(401, "authentication_error", "Not sk-$&-fresh-key-2")],
    { apiKey },
  );
  const error = await chat.send("Hi").catch((thrown) => thrown);
  assert.deepEqual(
    requests.map(({ headers }) => headers["x-api-key"]),
    ["sk-$&-fresh-key-1", "sk-$&-fresh-key-2"],
  );
  assert.doesNotMatch(inspect([error, await chat.attempts()], { depth: null }), /fresh-key/);
});

test("a key that is a function stays from a model on another server", async (t) => {
  const other = await start(t, [says("A")]);
  const { chat } = await start(t, [], { apiKey: () => "sk-first" });
  await chat.send("Hi", { model: { model: "x", dialect: "anthropic", baseURL: other.url } });
  assert.doesNotMatch(JSON.stringify(other.requests[0].headers), /sk-first/);
});
