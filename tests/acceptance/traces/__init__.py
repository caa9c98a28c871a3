"""Single responses, each against the result in its .want.json."""
