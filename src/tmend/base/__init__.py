"""Plumbing that every package may use: errors, progress, files and compiled kernels."""
