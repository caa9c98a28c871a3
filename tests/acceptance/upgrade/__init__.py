"""Stores that a release wrote read the same today, and their conversations go on."""
