"""The client: its connections, callbacks and syncs, and the secrets that pass through it."""
