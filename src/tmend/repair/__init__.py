"""Patching operators, and the hypotheses that they combine into."""
