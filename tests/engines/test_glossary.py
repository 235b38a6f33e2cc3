import pytest

from tmend.base.errors import TmendError
from tmend.engines.glossary import Glossary
from tmend.text.languages import Pair

PAIR = Pair("en", "de")

TBX_2 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body>
<termEntry>
  <langSet xml:lang="fr"><tig><term>dossier</term></tig></langSet>
  <langSet xml:lang="de-DE">
    <tig><term>Direktorium</term>
      <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
    <tig><term>Verzeichnis</term></tig>
    <ntig><termGrp><term>Ordner</term>
      <termNote type="normativeAuthorization">preferredTerm</termNote></termGrp></ntig>
  </langSet>
  <langSet xml:lang="EN">
    <tig><term>folder</term></tig>
    <tig><term>file
      <hi>drawer</hi></term>
        <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
  </langSet>
</termEntry>
<termEntry>
  <langSet xml:lang="en"><tig><term>cell phone</term></tig></langSet>
  <langSet xml:lang="de"><tig><term>Handy</term>
    <termNote type="administrativeStatus">supersededTerm-admn-sts</termNote></tig></langSet>
</termEntry>
<termEntry><langSet xml:lang="en"><tig><term>alone</term></tig></langSet></termEntry>
</body></text></martif>"""

TBX_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min" style="dct">
<text><body><conceptEntry id="1">
  <langSec xml:lang="en">
    <termSec><term>folder</term></termSec><termSec><term>file drawer</term></termSec>
  </langSec>
  <langSec xml:lang="de">
    <termSec><term>Mappe</term><min:administrativeStatus>notRecommended</min:administrativeStatus></termSec>
    <termSec><!-- agreed --><term>Ordner</term></termSec>
  </langSec>
</conceptEntry></body></text></tbx>"""


def glossary(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return Glossary(folder / name, PAIR)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("terms.tbx", TBX_2),
        ("terms.xml", TBX_3),
        ("terms.tsv", "folder\tOrdner\nfile drawer\tOrdner\nfolder\tMappe\n"),
        ("terms.csv", "de,en,note\nOrdner,folder,noun\nOrdner,file drawer,\n"),
    ],
    ids=lambda value: value[:10],
)
def test_every_format_gives_the_allowed_terms(tmp_path, name, text):
    assert glossary(tmp_path, name, text).terms == {"folder": "Ordner", "file drawer": "Ordner"}


def test_only_whole_terms_are_answered_in_any_case_with_the_same_case_first(tmp_path):
    terms = glossary(tmp_path, "terms.tsv", "hard disk\tFestplatte\nPolish\tPolnisch\npolish\tpolieren\n")
    fragments = ["HARD  Disk", "hard", "the hard disk", "", "Polish", "polish"]
    assert terms.translate(fragments) == ["Festplatte", None, None, None, "Polnisch", "polieren"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TBX_3.replace('"de"', '"nl"'), "has no terms for en to de"),
        (TBX_3.replace("folder", "R&D"), "line 4: not well-formed"),
        ("<html/>", "is not TBX"),
    ],
    ids=["languages", "malformed", "root"],
)
def test_an_unusable_termbase_is_refused(tmp_path, text, cause):
    with pytest.raises(TmendError, match=f"terms.tbx.*{cause}"):
        glossary(tmp_path, "terms.tbx", text)
