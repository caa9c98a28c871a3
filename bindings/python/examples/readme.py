import settle


def weather(city: str) -> str:
    return f"Rain in {city}"


chat = settle.Conversation("chat.db", model="claude-opus-5-6", tools=[weather])
for event in chat.stream("Hello!"):  # commits whole, or retracts and recovers
    if event.type == "text":
        print(event.text, end="", flush=True)
    elif event.type == "retract":
        print(" [retracted]")
print("\n" + chat.run("Is it raining in Oslo?").text)  # runs tools until an answer
