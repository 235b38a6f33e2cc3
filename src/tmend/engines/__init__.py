"""Black-box translators and glossaries, behind one interface."""
