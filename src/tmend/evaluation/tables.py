"""An evaluation's figures as tables of text, for the terminal and the report alike."""

from typing import NamedTuple

from tmend.evaluation.figures import Figures

METRICS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "wer": "WER", "meteor": "METEOR"}
SAVINGS = {
    "edits_saved": "Edits saved",
    "made_worse": "Made worse",
    "ready": "Ready",
    "chrf_gain": "chrF gain",
    "no_proposal": "No proposal",
    "document_wer": "Document WER",
}
ERRORS = {
    "blatant": "Blatant",
    "silent": "Silent",
    "false_alarms": "False alarms",
    "stale_numbers": "Stale numbers",
    "broken_placeholders": "Broken placeholders",
}
LABELS = METRICS | SAVINGS | ERRORS
SIGNIFICANT = 0.05
RAW_LABEL = "raw match"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def label(figures: Figures, system: str) -> str:
    """The one name that a system has in every table, plot and sentence."""
    return figures["systems"][system]["label"] if system in figures["systems"] else system


def curve_labels(figures: Figures) -> dict[str, str]:
    """The curve's two systems. With no model, repair is all that tmend does."""
    return {"match": RAW_LABEL, "repair": "repair" if "repair" in figures["systems"] else figures["subject"]}


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:z.1f}"


def overall(figures: Figures) -> list[Table]:
    """Savings, then the metrics over all segments and over the matched ones."""
    systems = {label(figures, name): scores for name, scores in figures["systems"].items()}
    matched = f"the {figures['matched']['segments']:,} segments with a match"
    on_matched = {key: name for key, name in SAVINGS.items() if key != "document_wer"}
    tables = [
        _whole_text(figures, systems),
        _shares(f"Against the raw match, on {matched} (%)", on_matched, systems),
        _shares(f"Errors, on {matched} (%)", ERRORS, systems),
        _metrics(f"Scores on all {figures['segments']:,} segments", systems),
    ]
    if 0 < figures["matched"]["segments"] < figures["segments"]:
        tables.append(
            _metrics(f"Scores on {matched}", {name: each["matched"] for name, each in systems.items()})
        )
    return tables


def _whole_text(figures: Figures, systems: dict[str, Figures]) -> Table:
    rows = []
    for name, scores in systems.items():
        whole = scores["whole_text"]
        shares = (100 * whole[key] / figures["segments"] for key in ("ready", "drafts", "empty"))
        rows.append([name, *map(number, (whole["edits_saved"], scores["document_wer"], *shares))])
    header = ["System", "Edits saved", "Document WER", "Ready", "Drafts", "Empty"]
    return Table(f"The whole text, all {figures['segments']:,} segments (%)", header, rows)


def _shares(title: str, columns: dict[str, str], systems: dict[str, Figures]) -> Table:
    rows = [[name, *(number(scores[key]) for key in columns)] for name, scores in systems.items()]
    return Table(title, ["System", *columns.values()], rows)


def _metrics(title: str, systems: dict[str, Figures]) -> Table:
    rows = [
        [name, *(number(scores[key]) + ("*" if scores["p"][key] < SIGNIFICANT else " ") for key in METRICS)]
        for name, scores in systems.items()
    ]
    return Table(title, ["System", *METRICS.values()], rows)


def band_sizes(figures: Figures) -> Table:
    bands = figures["bands"].values()
    rows = [
        ["Segments", *(f"{band['segments']:,}" for band in bands)],
        ["Share (%)", *(number(band["share"]) for band in bands)],
        ["Mean source tokens", *(number(band["source_tokens"]) for band in bands)],
    ]
    return Table("Segments by best match", ["Band", *figures["bands"]], rows)


def by_band(figures: Figures, key: str) -> Table:
    rows = [
        [label(figures, name), *(number(band[key]) for band in scores["bands"].values())]
        for name, scores in figures["systems"].items()
    ]
    return Table(f"{LABELS[key]} by band", ["System", *figures["bands"]], rows)


def by_size(figures: Figures) -> Table:
    curve, names = figures["curve"], curve_labels(figures)
    rows = [["Matched (%)", *(number(point["matched"]) for point in curve)]]
    for system, key in ("match", "bleu"), ("repair", "bleu"), ("repair", "edits_saved"):
        values = (number(point["systems"][system][key]) for point in curve)
        rows.append([f"{LABELS[key]}, {names[system]}", *values])
    return Table("By the size of the memory", ["Units", *(f"{point['units']:,}" for point in curve)], rows)


def confidence(bins: list[Figures]) -> Table:
    rows = [
        [f"{each['confidence'] / 100:.2f}", number(each["unedited"]), f"{each['proposals']:,}"]
        for each in bins
    ]
    return Table("In steps of 0.1", ["Confidence", "Unedited (%)", "Proposals"], rows)


def ratings(figures: Figures) -> Table:
    rows = [
        [label(figures, system), f"{given['mean']:.2f}", f"{given['ratings']:,}"]
        for system, given in figures["ratings"].items()
    ]
    changed = figures["ratings_of_other_wording"]
    caveat = f" ({changed:,} are of wording that this run did not produce)" if changed else ""
    return Table(f"Human ratings, from 1 to 5{caveat}", ["System", "Mean", "Ratings"], rows)


def star_note(figures: Figures) -> str:
    baseline = label(figures, figures["baseline"])
    return f"* differs from {baseline} at p < {SIGNIFICANT} by paired bootstrap resampling."
