"""Captures and conversations as people have them."""
