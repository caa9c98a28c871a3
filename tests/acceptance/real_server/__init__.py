"""Whole conversations with a real llama.cpp server that has a small window."""
