"""The history in PostgreSQL. Without scripts/with-postgres, each trial fails."""
