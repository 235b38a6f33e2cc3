"""Segments and what is in them: inline codes, tokens, numbers, placeholders, language tags."""
