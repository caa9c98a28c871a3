"""The rules of recovery that only a live turn can show."""
