"""Scores configurations of the pipeline, and outside systems, against reference translations."""
