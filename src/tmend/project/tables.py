"""Tables as plain text."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]], text_columns: int) -> str:
    """The first columns hold text and stand to the left. The others hold numbers."""
    shown = [
        ["".join(sign if sign.isprintable() else "\ufffd" for sign in cell) for cell in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in shown
    )
