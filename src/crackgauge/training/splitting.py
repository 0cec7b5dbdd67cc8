"""From a recipe's sources to training and validation samples that share no picture and no source photo."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from crackgauge.datasets.audit import Audit, audit
from crackgauge.datasets.layouts import open_dataset, open_sound_pictures, source_of
from crackgauge.datasets.samples import Dataset, LabelReader, Sample, shuffled
from crackgauge.errors import DatasetError
from crackgauge.training.recipe import RECIPES, Recipe, Source


@dataclass(frozen=True)
class Split:
    source: Source
    audit: Audit
    training: list[Sample]
    validation: list[Sample]
    tiles: bool


def split_sources(recipe: Recipe, data: Path) -> list[list[Split]]:
    """For each fold, each source's split. Without cross-validation there is one fold."""
    datasets = [open_source(source, data) for source in recipe.sources]
    for source, dataset in zip(recipe.sources, datasets, strict=True):
        if dataset.tiles and not recipe.classifies:
            raise DatasetError(
                f"{data / source.path} has no masks, only sorted tiles, which can train cin-kmeans alone"
            )
    audits = [
        audit(each, source.has_masks and not each.tiles) for source, each in zip(recipe.sources, datasets, strict=True)
    ]
    return [_split(recipe, data, datasets, audits, fold) for fold in range(recipe.folds or 1)]


def _split(recipe: Recipe, data: Path, datasets: list[Dataset], audits: list[Audit], fold: int) -> list[Split]:
    chosen = [_validation(source, found, recipe, fold) for source, found in zip(recipe.sources, audits, strict=True)]
    # Pooled, since two sets may be cut from the same photos.
    held = {sample.source for samples in chosen for sample in samples}
    held |= {sample.source for found in audits for sample in found.usable if sample.split == "test"}
    splits = []
    for source, dataset, found, validation in zip(recipe.sources, datasets, audits, chosen, strict=True):
        leaking = {twin.image for pair in found.twins for twin in pair if any(each.source in held for each in pair)}
        has_training_split = any(sample.split == "train" for sample in found.usable)
        training = [
            sample
            for sample in found.usable
            if sample.source not in held and sample.image not in leaking and (sample.split or not has_training_split)
        ]
        if source.share and not training:
            raise DatasetError(f"{data / source.path}: no picture is left to train on; {_why_none(found)}")
        splits.append(Split(source, found, training, _some(validation, recipe.validation_limit), dataset.tiles))
    return splits


def _why_none(found: Audit) -> str:
    unusable = found.findings.get("unusable, left out")
    return unusable[0] if unusable else "it takes two different photos at least, since one is kept for validation"


def _some(samples: list[Sample], count: int | None) -> list[Sample]:
    kept = set(shuffled(sample.name for sample in samples)[:count])
    return [sample for sample in samples if sample.name in kept]


def open_source(source: Source, data: Path) -> Dataset:
    folder = data / source.path
    dataset = open_dataset(folder, source.crack_classes) if source.has_masks else open_sound_pictures(folder)
    samples = dataset.samples
    if pattern := source.source_photo:
        samples = [
            replace(sample, source=source_of(sample.image.stem, pattern.pattern) or sample.source) for sample in samples
        ]
    if source.despeckle:
        samples = [replace(sample, label=partial(_despeckled, sample.label)) for sample in samples]
    held, wrong = _listed(source.hold_out, data), _listed(source.leave_out, data)

    def is_test(sample: Sample) -> bool:
        matches = source.test_photos and source.test_photos.fullmatch(sample.source)
        return bool(matches or {sample.image.name, sample.source} & held)

    samples = [
        replace(each, split="test") if is_test(each) else each for each in samples if each.image.name not in wrong
    ]
    return replace(dataset, samples=_some(samples, source.limit))


def _listed(name: str | None, data: Path) -> set[str]:
    if name is None:
        return set()
    path = next((folder / name for folder in (data, RECIPES) if (folder / name).is_file()), None)
    if path is None:
        raise DatasetError(f"the recipe keeps out the pictures listed in {data / name}, which is missing")
    return set(map(str.strip, path.read_text("utf-8-sig").splitlines()))


def _despeckled(label: LabelReader, shape: tuple[int, int]) -> np.ndarray:
    return cv2.GaussianBlur(label(shape).astype(np.float32), (0, 0), 1.2) > 0.72


def _validation(source: Source, found: Audit, recipe: Recipe, fold: int) -> list[Sample]:
    if not source.share:
        return found.usable
    if not recipe.folds and (official := [sample for sample in found.usable if sample.split == "val"]):
        return official
    tested = {sample.source for sample in found.usable if sample.split == "test"}
    tested |= {each.source for pair in found.twins for each in pair if "test" in (pair[0].split, pair[1].split)}
    training = [sample for sample in found.usable if sample.split == "train"] or found.usable
    photos = shuffled(sample.source for sample in training if sample.source not in tested)
    kept = set(
        photos[fold :: recipe.folds] if recipe.folds else photos[: math.ceil(len(photos) * recipe.validation_share)]
    )
    return [sample for sample in training if sample.source in kept]
