"""The sources of candidates: every way in which tmend can translate."""
