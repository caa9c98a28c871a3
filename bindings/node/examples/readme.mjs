import { Conversation, tool } from "settle";

const input = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const weather = tool({ name: "weather", input, run: ({ city }) => ({ city, sky: "rain" }) });
const chat = await Conversation.open("chat.db", { model: "claude-opus-5-6", tools: [weather] });
for await (const event of chat.stream("Hello!"))
  if (event.type === "text") process.stdout.write(event.text);
  else if (event.type === "retract") console.log(" [retracted]"); // settle recovers by itself
console.log("\n" + (await chat.run("Is it raining in Oslo?")).text); // runs tools to an answer
await chat.close();
