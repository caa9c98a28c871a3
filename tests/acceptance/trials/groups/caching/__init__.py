"""Prompt caching, against a server that bills as Anthropic does."""
