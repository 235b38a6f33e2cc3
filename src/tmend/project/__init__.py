"""Whole documents and whole locale trees: filling them, merging templates, and counting the work."""
