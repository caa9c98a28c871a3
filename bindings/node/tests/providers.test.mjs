// Where requests go, and with which credentials: the environment, and the clouds.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { text } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { fetchOf, KEY, open, runProgram, says, serve, start } from "./support.mjs";

const AWS = {
  accessKeyId: "AKIDDUMMY",
  secretAccessKey: "dummy-secret",
  sessionToken: "dummy-token",
};
const AT_BEDROCK = {
  dialect: undefined,
  apiKey: undefined,
  cloud: "bedrock",
  region: "eu-north-1",
};

const eventStream = (name) => (response) =>
  response
    .writeHead(200, { "content-type": "application/vnd.amazon.eventstream" })
    .end(readFileSync(new URL(`../../../fuzz/seeds/eventstream/${name}.bin`, import.meta.url)));

/** The first request of a turn as it was built. It is never sent. */
async function built(t, options) {
  let request;
  const abort = new AbortController();
  const fetch = (url, { headers }) => {
    request = { url, headers };
    abort.abort();
    return new Promise(() => {});
  };
  const chat = await open(t, { dialect: undefined, baseURL: undefined, fetch, ...options });
  await assert.rejects(chat.send("Hi", { signal: abort.signal }), { name: "CancelledError" });
  return request;
}

test("the key and the server come from the environment", async (t) => {
  const { url, requests } = await serve(t, [says("A")]);
  const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY };
  assert.equal((await runProgram(["environment", url], env)).stdout, "A\n");
  assert.equal(requests[0].headers["x-api-key"], KEY);
});

test("a worker's own environment counts, and not its process's", async (t) => {
  const { url, requests } = await serve(t, [says("A")]);
  const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY };
  const workerData = ["environment", url];
  const worker = new Worker(new URL("programs.mjs", import.meta.url), {
    workerData,
    env,
    stdout: true,
  });
  const [printed] = await Promise.all([text(worker.stdout), once(worker, "exit")]);
  assert.equal(printed, "A\n");
  assert.equal(requests[0].headers["x-api-key"], KEY);
});

test("a model's name chooses its provider, which needs a key", async (t) => {
  for (const [model, url] of [
    ["claude-opus-5-6", /^https:\/\/api.anthropic.com\/v1\/messages/],
    ["gpt-5", /^https:\/\/api.openai.com\/v1\/responses/],
    ["gemini-3-pro", /^https:\/\/generativelanguage.googleapis.com\//],
  ]) {
    assert.match((await built(t, { model })).url, url);
    const keyless = {
      model,
      dialect: undefined,
      baseURL: undefined,
      apiKey: undefined,
      fetch: fetchOf([]),
    };
    await assert.rejects((await open(t, keyless)).send("Hi"), {
      name: "UsageError",
      message: /no key/,
    });
  }
});

for (const [model, file, action] of [
  ["amazon.nova-pro-v1", "converse", "converse-stream"],
  ["anthropic.claude-opus-5-6", "invoke", "invoke-with-response-stream"],
]) {
  test(`a request to Bedrock's ${action} is signed, and its answer is read`, async (t) => {
    const { chat, requests } = await start(t, [eventStream(file)], {
      ...AT_BEDROCK,
      model,
      awsCredentials: AWS,
    });
    assert.equal((await chat.send("Hi")).dialect, file === "converse" ? "bedrock" : "anthropic");
    const [{ url, headers }] = requests;
    assert.equal(url, `/model/${model}/${action}`);
    assert.match(
      headers.authorization,
      /^AWS4-HMAC-SHA256 Credential=AKIDDUMMY\/\d+\/eu-north-1\/bedrock\//,
    );
    assert.equal(headers["x-amz-security-token"], AWS.sessionToken);
  });
}

test("AWS credentials that are a function are asked before each request", async (t) => {
  let count = 0;
  const awsCredentials = async () => ({
    ...AWS,
    accessKeyId: `AKID${++count}`,
    expiration: new Date(),
  });
  const options = { ...AT_BEDROCK, dialect: "bedrock", awsCredentials };
  const { chat, requests } = await start(
    t,
    [(response) => response.writeHead(503).end(), eventStream("converse")],
    options,
  );

  assert.equal((await chat.send("Hi")).text, "I look.");
  assert.deepEqual(
    requests.map(({ headers }) => headers.authorization.match(/AKID\d/)[0]),
    ["AKID1", "AKID2"],
  );
  await assert.rejects(
    open(t, { ...options, fallbacks: [{ model: "b", awsCredentials: AWS }] }),
    /serves all models/,
  );
});

test("Vertex gets its project, its region and a fresh token", async (t) => {
  const atVertex = {
    model: "claude-opus-5-6",
    cloud: "vertex",
    region: "europe-west1",
    project: "mine",
    apiKey: () => "token",
  };
  const { url, headers } = await built(t, atVertex);
  assert.match(
    url,
    /^https:\/\/europe-west1-aiplatform.googleapis.com\/v1\/projects\/mine\/locations\/europe-west1\//,
  );
  assert.equal(headers.authorization, "Bearer token");
});
