"""xlsx workbooks. openpyxl reads the cells. Filling edits only those cells in their sheet's XML."""

import io
import posixpath
import re
import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from lxml import etree
from openpyxl import load_workbook
from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.utils.escape import unescape

from tmend.formats import parsing
from tmend.formats.grids import Cells, NumberedRows
from tmend.formats.inputs import Input
from tmend.formats.parsing import Element

MAX_CELL_CHARS = 32_767

_ESCAPED = re.compile(rf"{parsing.ILLEGAL.pattern}|\r|_(?=x[0-9A-Fa-f]{{4}}_)")
"""What a workbook spells as `_x000D_`."""


class Workbook:
    def __init__(self, file: Input) -> None:
        file.archive().close()  # refuses a bomb
        self._file = file

    def sheets(self) -> Iterator[NumberedRows]:
        data = self._file.read()
        try:
            with warnings.catch_warnings(action="ignore"):
                book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        except Exception as error:  # openpyxl has no exception of its own for a damaged workbook
            raise self._file.error(f"is not a sound xlsx workbook ({error})") from error
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            yield self._rows(sheet)

    def _rows(self, sheet: Any) -> NumberedRows:
        try:
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, ["" if cell is None else unescape(str(cell)) for cell in row]
        except (SyntaxError, ValueError, IndexError) as error:
            raise self._file.error(f"sheet {sheet.title} is damaged ({error})") from error

    def fixed_rows(self, sheet: int, column: int) -> set[int]:
        """The rows whose cell in a column is a formula, or is hidden by a merged cell."""
        root, fixed = self._parsed(self._sheet_parts[sheet]), set()
        for number, row in _numbered(root.iterfind("{*}sheetData/{*}row")).items():
            cell = _numbered(row.iterfind("{*}c")).get(column + 1)
            if cell is not None and cell.find("{*}f") is not None:
                fixed.add(number)
        for merged in root.iterfind("{*}mergeCells/{*}mergeCell"):
            left, top, right, bottom = range_boundaries(merged.get("ref"))
            if left <= column + 1 <= right:
                fixed.update(range(top + (left == column + 1), bottom + 1))
        return fixed

    def refusal(self, text: str) -> str | None:
        return f"a cell holds at most {MAX_CELL_CHARS:,} characters" if len(text) > MAX_CELL_CHARS else None

    def filled(self, cells: Cells) -> bytes:
        sheets: dict[str, dict[tuple[int, int], str]] = {}
        for (sheet, number, column), text in cells.items():
            sheets.setdefault(self._sheet_parts[sheet], {})[number, column + 1] = text
        return self._file.repacked({part: _filled(self._parsed(part), new) for part, new in sheets.items()})

    def _parsed(self, part: str) -> Element:
        with self._file.explained(), self._file.archive() as archive:
            return parsing.parse(self._file, archive.read(part))

    @cached_property
    def _sheet_parts(self) -> list[str]:
        """The names in the archive of the worksheets, in the workbook's order."""
        (book,) = self._related("", "/officeDocument").values()
        parts = self._related(book, "/worksheet")
        sheets = self._parsed(book).xpath("//*[local-name()='sheet']/@*[local-name()='id']")
        return [parts[id] for id in sheets if id in parts]

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by their ids."""
        folder, name = posixpath.split(part)
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
            for link in self._parsed(posixpath.join(folder, "_rels", f"{name}.rels")).iterfind("{*}*")
            if link.get("Type", "").endswith(kind)
        }


def _numbered(elements: Iterator[Element]) -> dict[int, Element]:
    """Rows, or the cells of a row, by number from 1. One with no reference follows the one before it."""
    numbered, number = {}, 0
    for element in elements:
        reference = element.get("r") or str(number + 1)
        number = int(reference) if reference.isdecimal() else coordinate_to_tuple(reference)[1]
        numbered[number] = element
    return numbered


def _filled(sheet: Element, texts: Mapping[tuple[int, int], str]) -> bytes:
    rows = _numbered(sheet.iterfind("{*}sheetData/{*}row"))
    styles = [
        (range(int(columns.get("min")), int(columns.get("max")) + 1), columns.get("style"))
        for columns in sheet.iterfind("{*}cols/{*}col[@style]")
    ]
    for (number, column), text in texts.items():
        row = rows[number]
        style = row.get("s") if row.get("customFormat") in ("1", "true") else None
        style = style or next((style for columns, style in styles if column in columns), None)
        _set_text(_cell(row, number, column, style), text)
    for dimension in sheet.iterfind("{*}dimension"):
        left, top, right, bottom = range_boundaries(dimension.get("ref"))
        columns = [left, right, *(column for _, column in texts)]
        dimension.set(
            "ref", f"{get_column_letter(min(columns))}{top}:{get_column_letter(max(columns))}{bottom}"
        )
    return etree.tostring(sheet, encoding="UTF-8", xml_declaration=True, standalone=True)


def _cell(row: Element, number: int, column: int, style: str | None) -> Element:
    """A row's cell. One that is not there is made, in the style that its row or column gives it."""
    cells = _numbered(row.iterfind("{*}c"))
    if column not in cells:
        cells[column] = row.makeelement(parsing.beside(row, "c"), r=f"{get_column_letter(column)}{number}")
        if style:
            cells[column].set("s", style)
        row.insert(sorted(cells).index(column), cells[column])
        row.attrib.pop("spans", None)
    return cells[column]


def _set_text(cell: Element, text: str) -> None:
    """An inline string is text whatever it starts with, and leaves the shared strings as they are."""
    del cell[:]
    cell.attrib.pop("t", None)
    if text:
        cell.set("t", "inlineStr")
        holder = etree.SubElement(
            etree.SubElement(cell, parsing.beside(cell, "is")), parsing.beside(cell, "t")
        )
        holder.set(f"{parsing.XML}space", "preserve")
        holder.text = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
