"""tmend: a translation memory that mends its matches."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tmend.base.errors import TmendError
    from tmend.engines.glossary import Glossary
    from tmend.formats.documents import open_document
    from tmend.formats.hints import reading_as
    from tmend.memory.importing import import_files, open_memory
    from tmend.memory.memory import Memory
    from tmend.neural.model import load_model
    from tmend.pipeline.engines import open_engine
    from tmend.pipeline.pipeline import Pipeline
    from tmend.text.proposals import Proposal
    from tmend.text.units import Match, Query, Unit

__all__ = [
    "Glossary",
    "Match",
    "Memory",
    "Pipeline",
    "Proposal",
    "Query",
    "TmendError",
    "Unit",
    "import_files",
    "load_model",
    "open_document",
    "open_engine",
    "open_memory",
    "reading_as",
]

_HOMES = {
    "base.errors": ["TmendError"],
    "engines.glossary": ["Glossary"],
    "pipeline.engines": ["open_engine"],
    "formats.documents": ["open_document"],
    "formats.hints": ["reading_as"],
    "memory.importing": ["import_files", "open_memory"],
    "memory.memory": ["Memory"],
    "neural.model": ["load_model"],
    "pipeline.pipeline": ["Pipeline"],
    "text.proposals": ["Proposal"],
    "text.units": ["Match", "Query", "Unit"],
}


def __getattr__(name: str) -> Any:
    """Load on first use, so that importing tmend does not load Numba."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"tmend.{module}"), name)
    raise AttributeError(f"module 'tmend' has no attribute {name!r}")
