"""An endless, seeded supply of training crops."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from crackgauge.datasets.samples import Sample
from crackgauge.datasets.strokes import Random, log_uniform
from crackgauge.detect.detector import Detector
from crackgauge.errors import UsageError
from crackgauge.photo.read import turn_upright
from crackgauge.training import augmentation, compositing
from crackgauge.training.compositing import Crop
from crackgauge.training.cutting import cut
from crackgauge.training.recipe import Recipe, Source
from crackgauge.training.splitting import Split
from crackgauge.training.targets import CRACK, make_target
from crackgauge.training.teacher import DOUBTFUL, scout_target, taught, verifier_target

ON_A_CRACK = 0.5  # the share of crops that are placed on a crack; in a large photo, few would be by chance
ANCHORS = 64
MOST_DRAWS = 2


@dataclass(frozen=True)
class _Stored:
    """A decoded picture in the cache file, with its target as a fourth channel."""

    offset: int
    shape: tuple[int, ...]
    anchors: np.ndarray
    """Some points on its cracks, as x, y."""
    false_alarms: np.ndarray


def _some_points(mask: np.ndarray) -> np.ndarray:
    points = np.argwhere(mask)[:, ::-1]
    return points[:: len(points) // ANCHORS + 1].copy()


class Crops:
    """Decodes every training picture once into one file, which the system keeps in memory as far as it fits."""

    def __init__(self, recipe: Recipe, splits: Sequence[Split], cache: Path, teacher: Detector | None = None) -> None:
        self.recipe, self.cache, self.teacher = recipe, cache, teacher
        self.sources = [split.source for split in splits if split.source.share]
        with cache.open("wb") as file:

            def store(source: Source, sample: Sample) -> _Stored:
                photo, label = sample.load()
                target, wrong = make_target(label, recipe.labels), np.zeros((0, 0), bool)
                if teacher and source.needs_teacher:
                    target, wrong = taught(teacher, source, photo.pixels, target)
                stored = _Stored(file.tell(), (*photo.shape, 4), _some_points(target == CRACK), _some_points(wrong))
                file.write(np.dstack([photo.pixels, target]).tobytes())
                return stored

            # Tiles are small and many: each is decoded when it is drawn.
            self.stored: list[Sequence[_Stored | Sample]] = [
                split.training if split.tiles else [store(split.source, sample) for sample in split.training]
                for split in splits
                if split.source.share
            ]
            file.write(b"\0")  # an empty file cannot be mapped
        self.mistaken = [
            [each for each in stored if isinstance(each, _Stored) and len(each.false_alarms)] for stored in self.stored
        ]

    def crop(self, rng: Random, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One crop's RGB and target, both uint8. `pixels` is the cache file, mapped."""
        which = self._draw_source(rng)
        if self.recipe.scouts and self.teacher:
            picture, target = self._crop_of(rng, which, pixels)
            return picture, scout_target(target, self.teacher.probability(picture))
        if not (self.recipe.verifies and self.teacher):
            return self._crop_of(rng, which, pixels)
        # A verifier is asked only about what the detector proposes, so a crop without a proposal teaches it little.
        for _ in range(MOST_DRAWS):
            picture, target = self._crop_of(rng, which, pixels)
            if (proposed := self.teacher.probability(picture) > DOUBTFUL).sum() > len(picture):
                break
        return picture, verifier_target(self.sources[which], picture, target, proposed)

    def _draw_source(self, rng: Random, giving: str | None = None) -> int:
        shares = np.array([source.share * (giving in (None, source.gives)) for source in self.sources])
        if not shares.any():
            raise UsageError(f'the recipe transplants {giving}, but none of its sources has gives = "{giving}"')
        return int(rng.choice(len(shares), p=shares / shares.sum()))

    def _crop_of(self, rng: Random, which: int, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        source, chances = self.sources[which], self.recipe.augmentation
        picture, target = self._plain_crop(rng, which, pixels)
        if rng.random() < source.transplanted_paint:
            donor = self._plain_crop(rng, self._draw_source(rng, "paint"), pixels, rng.uniform(1, 2))
            compositing.transplant_paint(rng, picture, target, donor)
        if rng.random() < (chances.look_alikes if source.look_alikes is None else source.look_alikes):
            augmentation.add_look_alikes(rng, picture, target)
        if rng.random() < source.rendered_cracks:
            augmentation.add_crack(rng, picture, target)
        elif rng.random() < source.transplanted_cracks:
            donor = self._plain_crop(rng, self._draw_source(rng, "cracks"), pixels)
            compositing.transplant_crack(rng, picture, target, donor)
        if rng.random() < chances.crayon:
            compositing.mark_beside_crack(rng, picture, target)
        if rng.random() < chances.shadows:
            augmentation.add_shadow(rng, picture)
        if rng.random() < chances.shake:
            picture = augmentation.shake(rng, picture)
        if rng.random() < chances.light:
            augmentation.change_light(rng, picture)
        if rng.random() < chances.camera:
            return augmentation.change_camera(rng, picture), target
        return augmentation.to_bytes(picture), target

    def _plain_crop(self, rng: Random, which: int, pixels: np.ndarray, enlarged: float = 1) -> Crop:
        source, stored = self.sources[which], self.stored[which][int(rng.integers(len(self.stored[which])))]
        if isinstance(stored, Sample):
            return self._tile(rng, stored)
        anchors = stored.anchors if self.recipe.verifies or rng.random() < ON_A_CRACK else stored.anchors[:0]
        if (mistaken := self.mistaken[which]) and rng.random() < source.mined:
            stored = mistaken[int(rng.integers(len(mistaken)))]
            anchors = stored.false_alarms
        whole = pixels[stored.offset : stored.offset + int(np.prod(stored.shape))].reshape(stored.shape)
        side, size = self.recipe.crop_side, np.array(stored.shape[1::-1])
        zoom = enlarged * log_uniform(rng, *source.zoom)
        zoom = 1 if abs(np.log(zoom)) < 0.1 else zoom  # most photos are met at their own size
        reach = np.minimum(side / zoom, size) / 2
        centre = rng.choice(anchors) + 0.7 * rng.uniform(-reach, reach) if len(anchors) else rng.uniform(0, size)
        any_angle = rng.random() < self.recipe.augmentation.any_angle
        return cut(rng, whole, centre.clip(reach, size - reach), side, zoom, any_angle)

    def pixels(self) -> np.ndarray:
        return np.asarray(np.memmap(self.cache, np.uint8, "r"))

    def some(self, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """The same crops every time."""
        rng, pixels = np.random.default_rng(self.recipe.seed), self.pixels()
        return [self.crop(rng, pixels) for _ in range(count)]

    def _tile(self, rng: Random, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        """The whole tile, mirrored and turned by quarters: any cut might take its crack away."""
        (photo, label), size = sample.load(), (self.recipe.crop_side,) * 2
        picture = turn_upright(cv2.resize(photo.pixels, size, interpolation=cv2.INTER_AREA), int(rng.integers(1, 9)))
        return picture.astype(np.float32), np.full(size, CRACK * label[0, 0], np.uint8)


class Batches(torch.utils.data.IterableDataset):
    """Each batch depends on the seed, the device's rank and the step alone, so a resumed run goes on with new ones."""

    def __init__(self, crops: Crops, first_step: int, rank: int) -> None:
        self.crops, self.first_step, self.rank = crops, first_step, rank

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        recipe, worker = self.crops.recipe, torch.utils.data.get_worker_info()
        pixels = self.crops.pixels()
        for step in itertools.count(
            self.first_step + (worker.id if worker else 0), worker.num_workers if worker else 1
        ):
            rng = np.random.default_rng([recipe.seed, self.rank, step])
            pictures, targets = zip(*(self.crops.crop(rng, pixels) for _ in range(recipe.batch)), strict=True)
            yield np.stack(pictures), np.stack(targets)
