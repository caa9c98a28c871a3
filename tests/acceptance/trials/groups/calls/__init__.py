"""Calls and answers are held to their schemas, as docs/calls.md describes it."""
