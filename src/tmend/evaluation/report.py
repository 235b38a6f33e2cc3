"""One self-contained HTML page: no script, and nothing loaded from elsewhere."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from tmend.evaluation import plots, summary, tables
from tmend.evaluation.comparison import Comparison
from tmend.evaluation.savings import outcomes
from tmend.text.codes import display
from tmend.text.differences import differences
from tmend.text.direction import direction

_EXAMPLES = 5


def render(comparison: Comparison, title: str) -> str:
    fared = outcomes(comparison.segments, comparison.runs[comparison.figures["subject"]].proposals)
    matched = sorted((one for one in fared if one.segment.match), key=lambda one: one.before - one.after)
    silent = sorted((one for one in matched if one.silent), key=lambda one: -(one.proposal.confidence or 0))
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(number=tables.number, display=display, thousands="{:,}".format, direction=direction)
    return pages.get_template("report.html").render(
        title=title,
        figures=comparison.figures,
        silent=silent,
        worse=[one for one in matched if one.after > one.before],
        empty=[one for one in fared if one.proposal.target is None],
        better=[one for one in matched[::-1] if one.after < one.before],
        shown=_EXAMPLES,
        summary=summary,
        tables=tables,
        plots=plots,
        differences=differences,
    )
