"""Labels that are not pictures: LabelMe shapes, COCO polygons and run lengths, YOLO polygons, CFD's MATLAB files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from crackgauge.datasets.samples import LabelReader
from crackgauge.errors import DatasetError, PhotoError

LINE_WIDTH = 3  # of a crack drawn as a line, which has no width of its own
_SHIFT = 4  # OpenCV draws at sixteenths of a pixel
_BOXES = "boxes are not pixel labels; cracks need polygons, lines or masks"


def is_crack(class_name: str) -> bool:
    return bool(re.search("crack", class_name, re.I)) and not re.match(r"(no|non|not|un)[ _-]?crack", class_name, re.I)


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise DatasetError(f"{path} is not valid JSON: {error}") from error
    return content if isinstance(content, dict) else {}


@contextmanager
def _label_file(path: Path) -> Iterator[None]:
    try:
        yield
    except (PhotoError, KeyError, IndexError, TypeError, ValueError, OSError, cv2.error) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise PhotoError(f"label {path.name}: {cause}") from error


def _crack_classes(names: Mapping[int, str], path: Path) -> frozenset[int]:
    """The classes that are named as cracks; a lone class counts whatever its name."""
    cracks = frozenset(number for number, name in names.items() if is_crack(name) or len(names) == 1)
    if not cracks:
        raise DatasetError(f"{path}: none of the classes {', '.join(names.values())} has 'crack' in its name")
    return cracks


def _draw(mask: np.ndarray, points: Iterable[Any], closed: bool = True) -> None:
    """The points count from the picture's corner, where our pixel centres are at halves."""
    fixed = np.rint((np.array(points, float).reshape(-1, 2) - 0.5) * 2**_SHIFT).astype(np.int32)
    if closed:
        cv2.fillPoly(mask, [fixed], 1, shift=_SHIFT)
    else:
        cv2.polylines(mask, [fixed], False, 1, LINE_WIDTH - 1, shift=_SHIFT)


def labelme_mask(path: Path, shape: tuple[int, int]) -> np.ndarray:
    content = read_json(path)
    with _label_file(path):
        mask = np.zeros((content.get("imageHeight") or shape[0], content.get("imageWidth") or shape[1]), np.uint8)
        cracks = [item for item in content["shapes"] if is_crack(item["label"])]
        if content["shapes"] and not cracks:
            names = ", ".join(sorted({item["label"] for item in content["shapes"]}))
            raise PhotoError(f"none of its classes ({names}) has 'crack' in its name")
        for item in cracks:
            kind = item.get("shape_type") or "polygon"
            if kind not in ("polygon", "line", "linestrip"):
                raise PhotoError(f"a crack is drawn as a {kind}; only polygons and lines are read")
            _draw(mask, item["points"], closed=kind == "polygon")
        return mask.view(bool)


def coco_labels(path: Path, content: Mapping[str, Any]) -> list[tuple[str, LabelReader]]:
    """Each picture's file name, and the reader of its label."""
    try:
        cracks = _crack_classes({category["id"]: category["name"] for category in content["categories"]}, path)
        outlines = defaultdict(list)
        for annotation in content["annotations"]:
            if annotation["category_id"] in cracks:
                outlines[annotation["image_id"]].append(annotation.get("segmentation"))
        return [
            (image["file_name"], partial(_coco_mask, path, outlines[image["id"]], (image["height"], image["width"])))
            for image in content["images"]
        ]
    except KeyError as error:
        raise DatasetError(f"{path} is not a whole COCO file: it lacks {error}") from error


def _coco_mask(path: Path, outlines: list[Any], size: tuple[int, int], shape: tuple[int, int]) -> np.ndarray:
    from pycocotools import mask as coco

    with _label_file(path):
        mask = np.zeros(size, bool)
        for outline in outlines:
            if not outline:
                raise PhotoError(_BOXES)
            packed = isinstance(outline, dict) and isinstance(outline["counts"], str)
            mask |= np.atleast_3d(coco.decode(outline if packed else coco.frPyObjects(outline, *size))).any(axis=2)
        return mask


@lru_cache(maxsize=1)
def _yolo_names(path: Path, modified: int) -> dict[int, str]:
    import yaml

    try:
        names = yaml.safe_load(path.read_bytes())["names"]
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise DatasetError(f"{path} does not list the classes under `names`") from error
    return {number: str(name) for number, name in (names.items() if isinstance(names, dict) else enumerate(names))}


def yolo_crack_classes(root: Path) -> frozenset[int] | None:
    """From the set's YAML file; None where there is none."""
    path = next(root.glob("*.y*ml"), None)
    return _crack_classes(_yolo_names(path, path.stat().st_mtime_ns), path) if path else None


def yolo_mask(path: Path, cracks: frozenset[int] | None, shape: tuple[int, int]) -> np.ndarray:
    with _label_file(path):
        mask = np.zeros(shape, np.uint8)
        for kind, *numbers in filter(None, map(str.split, path.read_text("utf-8-sig").splitlines())):
            if cracks is None and int(kind) != 0:
                raise PhotoError(f"it has a class {kind}, and no data.yaml says which classes are cracks")
            if cracks is None or int(kind) in cracks:
                if len(numbers) < 6:
                    raise PhotoError(_BOXES)
                _draw(mask, np.array(numbers, float).reshape(-1, 2) * shape[::-1])
        return mask.view(bool)


def stacked_mask(path: Path) -> np.ndarray:
    """A NumPy array of height x width, perhaps with a layer for each crack."""
    with _label_file(path):
        return np.atleast_3d(np.load(path)).max(axis=2) > 0


def cfd_mask(path: Path) -> np.ndarray:
    from scipy.io import loadmat

    with _label_file(path):
        return loadmat(path, simplify_cells=True)["groundTruth"]["Segmentation"] == 2
