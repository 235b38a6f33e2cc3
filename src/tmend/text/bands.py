"""Match bands, as the trade and the first paper count them."""

BANDS = ("exact", "100", "90-99", "80-89", "70-79", "60-69", "50-59", "< 50")
"""`100` has the same tokens as its match, but differs in case, spacing or codes."""


def band(score: float, exact: bool = False) -> str:
    return BANDS[0 if exact else min(11 - percent(score) // 10, len(BANDS) - 1)]


def percent(score: float) -> int:
    """Rounded down, so that only a score of 1 shows as 100."""
    return int(score * 100 + 1e-9)
