"""The SQLite store, and the derived data that is kept in step with it."""
