"""Importing a 400 MB TMX, index aside, beside a bare lxml `iterparse` pass. `--scale` sets the size."""

import sys
import tempfile
from itertools import count
from pathlib import Path
from xml.sax.saxutils import escape

from common import SCRATCH, lines, main, run, table

from tmend.formats.dates import written

BARE = """
import sys
from lxml import etree
for _, element in etree.iterparse(sys.argv[1]):
    if element.tag == "tu":
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]
"""
IMPORT = """
import sys
from tmend.memory.importing import import_files
import_files(sys.argv[2], [sys.argv[1]], "en", "fr")
"""


def write_tmx(path: Path, size: float, details: bool) -> int:
    """The law memory's pairs, numbered so that all differ. `details` adds what a CAT tool's export has."""
    pairs = (line.split("\t") for _ in count() for line in lines("law.en-fr.memory.tsv.xz"))
    with path.open("wb") as file:
        file.write(
            b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4"><header srclang="en"/><body>\n'
        )
        for number, (source, target) in enumerate(pairs, 1):
            created, changed = (
                written(start + 97 * number, "%Y%m%dT%H%M%SZ") for start in (10**9, 11 * 10**8)
            )
            dates = f' creationdate="{created}" creationid="one" changedate="{changed}" changeid="two"'
            file.write(
                (
                    f'<tu{dates}>\n<prop type="Txt::Doc. No.">{number // 300}</prop>\n'
                    if details
                    else "<tu>\n"
                ).encode()
                + f'<tuv xml:lang="en"><seg>{escape(source)} {number}</seg></tuv>\n'.encode()
                + f'<tuv xml:lang="fr"><seg>{escape(target)} {number}</seg></tuv>\n</tu>\n'.encode()
            )
            if file.tell() > size:
                break
        file.write(b"</body></tmx>\n")
    return number


def _measure(megabytes: float, details: bool) -> tuple[object, ...]:
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        path = Path(folder) / "law.tmx"
        units = write_tmx(path, megabytes * 1e6, details)
        bare = run(sys.executable, "-c", BARE, path)
        ours = run(sys.executable, "-c", IMPORT, path, Path(folder) / "law.tmend")
    kind = "dates, authors, a property" if details else "text only"
    return (
        round(megabytes),
        kind,
        units,
        bare.seconds,
        ours.seconds,
        ours.seconds / bare.seconds,
        ours.megabytes,
    )


def tmx(scale: float) -> None:
    header = "MB", "Units hold", "Units", "iterparse, s", "Import, s", "times", "Peak MB"
    sizes = (100, True), (400, True), (400, False)
    table("Importing a TMX", header, (_measure(size * scale, details) for size, details in sizes))


if __name__ == "__main__":
    main(__doc__, tmx)
