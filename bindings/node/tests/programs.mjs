// What the tests run in a process or a worker of its own.
//
// usage: node programs.mjs NAME [ARGUMENT]...
import { readFile } from "node:fs/promises";
import { isMainThread, parentPort, workerData } from "node:worker_threads";
import { Conversation, tool } from "settle";
import { calls, fetchOf, OPTIONS, says } from "./support.mjs";

const programs = {
  /** It says what it was answered, with the key and the server of its environment. */
  async environment(expectedURL) {
    const fetchIfExpected = (url, init) => {
      if (new URL(url).origin !== expectedURL) process.exit(1);
      return fetch(url, init);
    };
    const chat = await Conversation.open(null, {
      model: "claude-opus-5-6",
      fetch: fetchIfExpected,
    });
    console.log((await chat.send("Hi")).text);
  },

  /** It leaves a turn half read, a turn never begun, and the history open. */
  async untidy(path) {
    const chat = await Conversation.open(path, {
      ...OPTIONS,
      fetch: fetchOf([says("A"), says("B")]),
    });
    await chat.send("Hi");
    chat.stream("Never");
    await chat.stream("Half")[Symbol.asyncIterator]().next();
  },

  /** Ctrl-C comes in the middle of an answer. */
  async interrupted(path, baseURL) {
    const chat = await Conversation.open(path, { ...OPTIONS, baseURL });
    for await (const event of chat.stream("Hi"))
      if (event.type === "text") process.kill(process.pid, "SIGINT");
  },

  /** It is killed in the second of two tools. */
  async crash(path, baseURL) {
    const run = ({ n }) => (n === 2 ? process.kill(process.pid, "SIGKILL") : "first run");
    const chat = await Conversation.open(path, {
      ...OPTIONS,
      baseURL,
      tools: [tool({ name: "step", run })],
    });
    await chat.run("Go");
  },

  /** With one thread in Node's pool, it reads a file while many turns wait. */
  async crowd(path) {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const asked = [];
    const turns = [];
    for (let i = 0; i < 8; i++) {
      let onStep;
      asked.push(new Promise((resolve) => (onStep = () => (resolve(), held))));
      const fetch = fetchOf([says("A")], onStep);
      const chat = await Conversation.open(path, { ...OPTIONS, conversation: `c${i}`, fetch });
      turns.push(chat.send("Hi"));
    }
    await Promise.all(asked);
    await readFile(new URL(import.meta.url));
    release();
    console.log((await Promise.all(turns)).length);
  },

  /** It exits at one step of a run, or else says how many steps there were. */
  async exit(path, lastStep) {
    let steps = 0;
    const step = () => void (++steps === Number(lastStep) && process.exit(3));
    // Some exits come while the history's thread is at work.
    const stepTwice = () => void (step(), setImmediate(step));
    const fetch = fetchOf([calls({ id: "a", name: "step" }), says("Done")]);
    const options = {
      ...OPTIONS,
      fetch,
      tools: [tool({ name: "step", run: stepTwice })],
      hooks: { validate: stepTwice },
    };
    const opening = Conversation.open(path, options);
    step();
    const chat = await opening;
    await chat.run("Go", { onEvent: ({ type }) => ["request", "commit"].includes(type) && step() });
    const closing = chat.close();
    step();
    await closing;
  },

  /** It takes turns on several conversations until it is stopped from outside. */
  async busy(path) {
    const work = async (conversation) => {
      for (;;) {
        const chat = await Conversation.open(path, {
          ...OPTIONS,
          conversation,
          fetch: fetchOf([says("A", "B")]),
        });
        await chat.send("Hi");
        parentPort.postMessage("committed");
        await Promise.all([chat.messages(), chat.close()]);
      }
    };
    await Promise.all(["a", "b", "c"].map(work));
  },
};

const [name, ...words] = isMainThread ? process.argv.slice(2) : workerData;
await programs[name](...words);
