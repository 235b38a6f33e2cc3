"""Word alignment and sub-segment translation, learned from pairs of segments."""
