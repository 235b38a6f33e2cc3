"""TMX, XLIFF, gettext, tables and plain text: read as memories, filled in as documents, and exported."""
