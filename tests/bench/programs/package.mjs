// Times the calls of the package for Node, one by one. package.py has the usage.
import { readFileSync } from "node:fs";
import { Conversation, History, judge } from "settle";

const ROUNDS = 4;

const [location, shortURL, longURL, ...paths] = process.argv.slice(2);
const [text, image, trace, body] = paths.map((path) => readFileSync(path));
const history = await History.open(location);
const best = {};

async function timed(name, call) {
  const start = process.cpuUsage();
  await call();
  const { user, system } = process.cpuUsage(start);
  best[name] = Math.min((user + system) / 1e6, best[name] ?? Infinity);
}

async function withChat(conversation, baseURL, use) {
  const server = { model: "bench", dialect: "anthropic", baseURL, apiKey: "unused" };
  const chat = await Conversation.open(history, { conversation, ...server });
  await use(chat);
  await chat.close();
}

for (let round = 0; round < ROUNDS; round++) {
  await withChat(`imported ${round}`, shortURL, async (chat) => {
    await timed("importMessages", () => chat.importMessages(body));
    await timed("messages", () => chat.messages());
    await timed("export", () => chat.export("Go on."));
    await chat.send("Go on.");
    await timed("send, on that conversation", () => chat.send("Go on."));
  });
  await withChat(`image ${round}`, shortURL, (chat) =>
    timed("send, with an image", () => chat.send(["What is this?", image])),
  );
  await withChat(`call ${round}`, longURL, async (chat) => {
    await timed("stream, of a call", () => chat.send("Write it.", { onEvent() {} }));
    await timed("addResult", () => chat.addResult("call_0", text.toString()));
  });
  await timed("judge", () => judge(trace));
}
await history.close();
console.log(JSON.stringify(best));
