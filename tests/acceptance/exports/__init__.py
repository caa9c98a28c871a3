"""Each recorded answer can be sent on, in every dialect, and imported again."""
