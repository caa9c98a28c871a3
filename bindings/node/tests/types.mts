// What the types must let through, and what they must reject. It is only compiled.
import { Conversation, FaultError, judge, Media, tool } from "settle";
import { z } from "zod";

function expectType<Type>(value: Type): Type {
  return value;
}

const weather = tool({
  name: "weather",
  input: z.object({ city: z.string(), days: z.number().default(1) }),
  run: ({ city, days }, { signal }) => [
    expectType<string>(city),
    expectType<number>(days),
    signal.aborted,
  ],
});
const shout = tool({ name: "shout", format: { type: "text" }, run: (text) => text.toUpperCase() });
const plain = tool<{ n: number }>({
  name: "plain",
  input: { type: "object" },
  run: ({ n }) => n + 1,
});
// @ts-expect-error The schema has no such member.
tool({ name: "wrong", input: z.object({ a: z.string() }), run: ({ b }: { b: string }) => b });

await using chat = await Conversation.open("chat.db", {
  model: "m",
  tools: [weather, shout, plain, { name: "declared" }],
  fetch,
  hooks: { validate: ({ text }) => text.length < 100 || "Shorter.", decide() {} },
});
// @ts-expect-error It belongs in extraBody.
await Conversation.open(null, { temperature: 1 });

for await (const event of chat.stream([
  "Look",
  new Uint8Array(),
  Media.url("https://example.com/a.png"),
])) {
  if (event.type === "text") expectType<string>(event.text);
  // @ts-expect-error Only some events have text.
  expectType<unknown>(event.text);
}

const { parsed } = await chat.run("Count", { schema: z.object({ n: z.number() }) });
expectType<number | undefined>(parsed?.n);
// @ts-expect-error The schema says that it is a number.
expectType<string | undefined>(parsed?.n);

await chat
  .send("Hi")
  .catch(
    (error: unknown) => error instanceof FaultError && expectType<number | null>(error.status),
  );

const verdict = judge("");
expectType<string>(verdict.outcome === "committed" ? verdict.text : verdict.error.kind);
