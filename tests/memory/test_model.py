"""A stored memory against a plain list of all that was supplied to it."""

import shutil
import tempfile
from contextlib import closing, nullcontext
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tmend import Memory, TmendError, Unit, import_files
from tmend.formats.exporting import export_units
from tmend.memory.concordance import concordance
from tmend.memory.store import Store
from tmend.memory.upkeep import Term, replace_term

SOURCES = ["open it", "close it", "save it now"]
NOW, UNDATED = 100, -1

sources = st.sampled_from(SOURCES)
targets = st.sampled_from(["auf", "zu", "auf und zu"])
contexts = st.sampled_from(["", "menu"])
units = st.builds(
    lambda *key, changed: Unit(*key, changed=changed),
    sources,
    targets,
    contexts,
    changed=st.sampled_from([None, 1, 2]),
)


class Supply(NamedTuple):
    date: int
    order: int
    unit: tuple[str, str, str]
    previous: str
    import_id: int | None


class Memories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.memory = Memory.create(self.folder / "m", "en", "de")
        self.supplies, self.order = [], 0
        self.replaced = []  # the number of a replacement, a supply that it took out, and its new unit

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.folder)

    def supply(self, unit, date, previous, import_id=None):
        self.order += 1
        self.supplies.append(Supply(date, self.order, unit, previous, import_id))

    def newest_first(self):
        return list(dict.fromkeys(supply.unit for supply in sorted(self.supplies, reverse=True)))

    def seen_after(self, unit):
        return {supply.previous for supply in self.supplies if supply.unit == unit} - {""}

    def forget(self, unit):
        self.supplies = [supply for supply in self.supplies if supply.unit != unit]
        self.forget_wordings_of(unit, 1000)

    def forget_wordings_of(self, unit, before):
        for entry in [entry for entry in self.replaced if entry[2] == unit and entry[0] < before]:
            self.replaced.remove(entry)
            self.forget_wordings_of(entry[1].unit, entry[0])

    def choose(self, data):
        unit = data.draw(st.sampled_from(self.newest_first()))
        [id] = [found.id for found in self.memory.store.exact(unit[0]) if found.unit[:3] == unit]
        return id, unit

    @rule(source=sources, wording=targets, context=contexts, previous=st.just("") | sources)
    def add(self, source, wording, context, previous):
        self.memory.add(source, wording, context, previous=previous)
        self.supply((source, wording, context), NOW, previous)

    @precondition(lambda self: self.supplies)
    @rule(data=st.data(), wording=targets)
    def correct(self, data, wording):
        id, unit = self.choose(data)
        self.memory.correct(id, wording)
        seen_after = self.seen_after(unit)
        self.forget(unit)
        for previous in seen_after or [""]:
            self.supply((unit[0], wording, unit[2]), NOW, previous)

    @precondition(lambda self: self.supplies)
    @rule(data=st.data())
    def delete(self, data):
        id, unit = self.choose(data)
        self.memory.delete(id)
        self.forget(unit)

    @rule(file=st.lists(units, min_size=1, max_size=4))
    def import_(self, file):
        export_units(file, self.memory.pair, self.folder / "in.tmx")
        import_files(self.memory.path, [self.folder / "in.tmx"])
        id = self.memory.store.imports()[-1].id
        for before, unit in zip([Unit("", ""), *file], file, strict=False):
            self.supply(unit[:3], unit.changed or UNDATED, before.source, id)

    @precondition(lambda self: self.memory.store.imports())
    @rule(data=st.data())
    def undo(self, data):
        id = data.draw(st.sampled_from([done.id for done in self.memory.store.imports()]))
        blocked = any(supply.import_id == id for _, supply, _ in self.replaced)
        with (
            pytest.raises(TmendError, match="first") if blocked else nullcontext(),
            closing(Store(self.memory.path)) as store,
            store.writing() as writer,
        ):
            writer.take_back(id)
        if not blocked:
            self.supplies = [supply for supply in self.supplies if supply.import_id != id]
            self.supplies += [supply for step, supply, _ in self.replaced if step == id]
            self.replaced = [entry for entry in self.replaced if entry[0] != id]

    @precondition(lambda self: self.supplies)
    @rule(words=st.permutations(["auf", "zu"]))
    def replace(self, words):
        old, new = words
        _, step = replace_term(self.memory.store, Term(old, new))
        ranking = self.newest_first()
        for supply in sorted(supply for supply in self.supplies if old in supply.unit[1]):
            source, target, context = supply.unit
            unit = source, target.replace(old, new), context
            newer = ranking[: ranking.index(supply.unit)]
            self.supplies.remove(supply)
            self.replaced.append((step, supply, unit))
            if all(old in other[1] for other in newer if other[::2] == (source, context)):
                self.supply(unit, NOW, supply.previous, step)
            else:
                self.supplies.append(supply._replace(unit=unit, import_id=step))

    @rule()
    def export(self):
        export_units(self.memory.store.units_for_export(), self.memory.pair, self.folder / "out.tmx")
        import_files(self.folder / "again", [self.folder / "out.tmx"], "en", "de")
        with closing(Store(self.folder / "again")) as again:
            self.check(again)
            assert not any(unit.properties for unit in again.units())
        (self.folder / "again").unlink()

    @rule(from_a_copy=st.booleans())
    def reopen(self, from_a_copy):
        self.memory.close()
        self.order += 1
        path = self.memory.path
        self.memory = Memory(shutil.copy(path, self.folder / str(self.order)) if from_a_copy else path)

    def check(self, store):
        assert len(store) == len(self.newest_first())
        for source in SOURCES:
            expected = [unit for unit in self.newest_first() if unit[0] == source]
            for previous in SOURCES:
                assert [(found.unit[:3], found.follows) for found in store.exact(source, previous)] == [
                    (unit, previous in self.seen_after(unit)) for unit in expected
                ]

    @invariant()
    def agrees(self):
        self.check(self.memory.store)
        found = concordance([self.memory], "ZU", "target", 100, aligned=False)
        assert sorted(unit[1:3] for unit in found) == sorted(
            unit[:2] for unit in self.newest_first() if "zu" in unit[1]
        )
        for source, matches in zip(SOURCES, self.memory.match(SOURCES, 50, 1), strict=True):
            assert [match.target for match in matches] == [
                unit[1] for unit in self.newest_first() if unit[0] == source
            ]


TestMemories = Memories.TestCase
TestMemories.settings = settings(max_examples=20, stateful_step_count=20, report_multiple_bugs=False)
