"""Random days of an inspector, against a plain model of what the survey must then hold."""

import shutil
import tempfile
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest
from helpers import KilledError, killed_after, save, table, two_cracks
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import crackgauge
from crackgauge.corrections.edits import Note
from crackgauge.corrections.from_pointing import rejection
from crackgauge.storage.files import sha256_of

PATHS = ["a.png", "b.png", "sub/a.png", "sub/c.png"]
FOREIGN = ["notes.txt", "labelme/0001-a.png", "photos/sub/c.png.json", "cracks.xlsx", "record/mine.json"]
paths, choices, kills = st.sampled_from(PATHS), st.integers(0, 99), st.none() | st.integers(0, 45)


class InProcess:
    def run(self, jobs):
        return (job.run() for job in jobs)


class Days(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.card, self.out = self.root / "card", self.root / "out"
        for path in PATHS:
            save(self.root / "masks" / path, two_cracks()[1])
        self.shot, self.held, self.foreign = 0, set(), []
        self.notes, self.scales = {}, {}  # by the photo's SHA-256; a killed run leaves a choice of scales

    def teardown(self):
        shutil.rmtree(self.root)

    @property
    def survey(self):
        return crackgauge.Survey(self.out, workers=InProcess())

    def results(self):
        """The names of the photos that have a result, by their SHA-256."""
        found = [(entry.result.photo.sha256, entry.name) for entry in self.survey.entries() if entry.result]
        assert len(found) == len(dict(found))
        return dict(found)

    def on_card(self):
        return sorted(self.card.rglob("*.png"))

    def finishes(self, action, kill):
        with suppress(KilledError), nullcontext() if kill is None else killed_after(kill):
            action()
            return True
        return False

    @initialize()
    def begin(self):
        self.shoot("a.png"), self.shoot("b.png")
        self.add(0.5, None)
        self.correct(0)

    @rule(path=paths)
    def shoot(self, path):
        self.shot += 1
        save(self.card / path, two_cracks(self.shot)[0])

    @precondition(on_card)
    @rule(which=choices, path=paths, how=st.sampled_from([shutil.move, shutil.copy]))
    def rename_move_or_copy(self, which, path, how):
        (self.card / path).parent.mkdir(exist_ok=True)
        with suppress(shutil.SameFileError):
            how(self.on_card()[which % len(self.on_card())], self.card / path)

    @rule()
    def unplug_or_plug_in(self):
        for source, target in (("card", "moving"), ("away", "card"), ("moving", "away")):
            with suppress(FileNotFoundError):
                (self.root / source).rename(self.root / target)

    @precondition(on_card)
    @rule(scale=st.sampled_from([None, 0.5, 2]), kill=kills)
    def add(self, scale, kill):
        finished = self.finishes(lambda: self.survey.add(self.card, masks=self.root / "masks", mm_per_px=scale), kill)
        photos = set(map(sha256_of, self.on_card()))
        self.held |= photos if finished else photos & set(self.results())
        for photo in photos:
            earlier = self.scales.setdefault(photo, {None})
            self.scales[photo] = earlier if scale is None else {scale} | (set() if finished else earlier)

    @precondition(lambda self: self.held)
    @rule(which=choices)
    def correct(self, which):
        photo = sorted(self.held)[which % len(self.held)]
        name, notes = self.results()[photo], self.notes.setdefault(photo, [])
        new = [Note(text=f"note {len(notes)}"), *[rejection(self.survey.result(name).cracks[0])] * (not notes)]
        self.survey.correct(name, lambda edits: edits + new)
        notes.append(new[0].text)

    @precondition(lambda self: self.held)
    @rule(which=choices, kill=kills)
    def remove(self, which, kill):
        photo = sorted(self.held)[which % len(self.held)]
        name = self.results()[photo]
        if self.finishes(lambda: self.survey.remove(name), kill) or photo not in self.results():
            self.held.remove(photo)

    @rule(formats=st.sampled_from(["csv", "xlsx", "labelme"]), kill=kills)
    def export(self, formats, kill):
        with suppress(crackgauge.UsageError):  # a foreign file is in the way
            if self.finishes(lambda: self.survey.export(formats), kill):
                rows = [row for row in table(self.out / "photos.csv") if row["status"] == "ok"]
                assert {row["photo"]: row["notes"] for row in rows} == {
                    name: " | ".join(self.notes.get(photo, [])) for photo, name in self.results().items()
                }
                assert all((self.out / f"photos/{row['photo']}.overlay.jpg").exists() for row in rows)

    @rule(name=st.sampled_from(FOREIGN))
    def put_a_file_in(self, name):
        listed = name.startswith("photos/") and "sub/c.png" in [photo.name for photo in self.survey.record.photos]
        if not ((path := self.out / name).exists() or listed):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(name)
            self.foreign.append(name)

    @invariant()
    def nothing_is_lost(self):
        names = self.results()
        assert set(names) == self.held
        for photo, name in names.items():
            result, notes = self.survey.result(name), self.notes.get(photo, [])
            assert (result.review.notes, [crack.id for crack in result.cracks]) == (notes, [2] if notes else [1, 2])
            assert (result.scale and result.scale.mm_per_px) in self.scales[photo]
        texts = {path.read_bytes() for path in self.out.rglob("*.*") if path.is_file() and path.stat().st_size < 40}
        assert {name.encode() for name in self.foreign} <= texts


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
class TestDays(Days.TestCase):
    settings = settings(max_examples=25, stateful_step_count=25)
