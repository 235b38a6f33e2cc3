"""Exact nearest segments over integer arrays. Knows no files and no strings."""
