"""Whole conversations with faults, against a strict mock of each dialect."""
