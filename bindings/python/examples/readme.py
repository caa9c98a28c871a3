import settle


def weather(city: str) -> str:
    return f"Rain in {city}"


chat = settle.Conversation("chat.db", model="claude-opus-5-6", tools=[weather])
with chat.stream("Hello!") as turn:  # commits whole, or retracts and recovers
    for event in turn:
        if event.type == "text":
            print(event.text, end="")
print(chat.run("Is it raining in Oslo?").text)  # runs tools until an answer
