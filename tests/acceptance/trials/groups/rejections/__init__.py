"""After a rejection that no rule explains, a turn searches for a plainer request."""
