"""All that the record holds of one photo, and the result that follows from it."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from pydantic import ValidationError

from crackgauge.corrections.apply import corrected
from crackgauge.corrections.edits import (
    Corrections,
    Edit,
    SetScale,
    fingerprint,
)
from crackgauge.errors import PhotoError, UsageError
from crackgauge.gauge.detections import Detections
from crackgauge.results import Inspection
from crackgauge.scale.sources import PhotoScale
from crackgauge.sizes.assessment import assessed, without_small_cracks
from crackgauge.sizes.inspection import TOO_FAR
from crackgauge.sizes.rules import Rules
from crackgauge.storage.files import digest, unused_name
from crackgauge.storage.json_files import write_stored
from crackgauge.surfaces.passing import COUNTED_EDITS, numbered_among, with_passed
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.neighbours import FromNeighbours
from crackgauge.survey.record import ListedPhoto


@dataclass(frozen=True)
class StoredPhoto:
    listed: ListedPhoto
    detections: Detections
    scale: PhotoScale
    corrections: Corrections
    """Its own."""
    rules: Rules
    passed: FromNeighbours = field(default_factory=FromNeighbours)

    @classmethod
    def read(
        cls,
        folder: SurveyFolder,
        listed: ListedPhoto,
        rules: Rules,
        passed: FromNeighbours,
        detections: Detections | None = None,
    ) -> Self:
        if not (detections := detections or folder.detections(listed)):
            raise PhotoError(listed.failure or "it has no result yet; inspect it again")
        return cls(listed, detections, folder.scale(listed), folder.corrections(listed), rules, passed)

    @property
    def edits(self) -> list[Edit]:
        """Those of its own that apply."""
        return self.corrections.edits if self.corrections.fit(self.detections.photo) else []

    @cached_property
    def in_force(self) -> Corrections:
        """With the edits of other views of the surface, and without a scale that those contradict."""
        edits = [edit for edit in self.edits if not (self.passed.loan and isinstance(edit, SetScale))]
        own = (
            self.corrections.model_copy(update={"edits": edits})
            if self.edits == self.corrections.edits
            else Corrections()
        )
        return with_passed(self.detections, own, self.passed.edits)

    @cached_property
    def plain(self) -> Inspection:
        """Sized and graded, without the corrections."""
        return self._finished(Corrections())

    @cached_property
    def result(self) -> Inspection:
        """With the corrections."""
        if not self.in_force.edits:
            return self.plain
        result = self._finished(self.in_force)
        counts = {name: sum(isinstance(edit, kind) for edit in self.edits) for name, kind in COUNTED_EDITS.items()}
        return result.model_copy(update={"review": result.review.model_copy(update=counts)})

    @cached_property
    def reported(self) -> Inspection:
        """As the tables and reports show it."""
        return without_small_cracks(self.result, self.rules)

    def _finished(self, corrections: Corrections) -> Inspection:
        photo = self.detections.photo.model_copy(update={"path": self.listed.name, "element": self.listed.element})
        detections = self.detections.model_copy(update={"photo": photo})
        scale = self.scale.model_copy(update={"scale": loan.scale}) if (loan := self.passed.loan) else self.scale
        return assessed(corrected(detections, scale, corrections), self.rules)

    @cached_property
    def version(self) -> str:
        """Changes with anything that a person who corrects the photo would see."""
        return digest(self.corrections.revision, fingerprint(self.detections), self.scale.scale, self.passed.stamp)

    def remarks(self) -> list[str]:
        far = sum(candidate.reason == TOO_FAR for candidate in self.result.set_aside)
        loan, others = self.passed.loan, list(dict.fromkeys(each.photo for each in self.passed.edits))
        remarks = [
            loan
            and loan.own_ratio
            and f"its own scale is not used, since it contradicts the photos that it overlaps: it would make the"
            f" same cracks {loan.own_ratio:.2g} times as large as {self.passed.lender} does",
            others and f"corrections made in {', '.join(others)} hold here too",
            self.result.unscaled_reason,
            not loan
            and self.scale.scale
            and self.scale.reason
            and f"{self.scale.reason}, so it keeps its earlier scale",
            far and f"cracks that lie wholly or partly {TOO_FAR} are not measured there: {far}",
            self.edits != self.corrections.edits
            and "its corrections were made on another picture, and are not applied",
            self.listed.copies and f"it is the same photo as {', '.join(self.listed.copies)}, and is counted once",
        ]
        return [remark for remark in remarks if isinstance(remark, str) and remark]

    def corrected_by(self, change: Callable[[list[Edit]], list[Edit]]) -> Self:
        """With the edits that `change` makes of its present ones, once they have been seen to give a result."""
        photo, old = self.detections.photo, self.corrections
        new = Corrections(
            photo_sha256=photo.sha256,
            photo_content=photo.content,
            revision=old.revision + 1,
            last_number=old.last_number,
            edits=change(self.edits),
            passed_numbers=old.passed_numbers,
        )
        changed = replace(self, corrections=numbered_among(self.detections, new, self.passed.edits))
        try:
            changed.remarks()
        except (ValidationError, ArithmeticError) as error:
            raise UsageError("this step gives sizes that cannot be true, so it was not saved") from error
        return changed

    def store_corrections(self, folder: SurveyFolder, before: Self) -> None:
        """The caller holds `folder.editing()`."""
        path = folder.corrections_file(self.listed)
        if before.corrections.edits and not before.edits:
            shutil.copyfile(path, unused_name(path, "of another picture"))
        write_stored(path, self.corrections, durable=True)
