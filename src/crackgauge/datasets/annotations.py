"""Labels that are not pictures: LabelMe shapes, COCO polygons and run lengths, YOLO polygons, CFD's MATLAB files."""

import base64
import io
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from crackgauge.datasets.samples import LabelReader
from crackgauge.errors import DatasetError, PhotoError

LINE_WIDTH = 3  # of a crack drawn as a line, which has no width of its own
_SHIFT = 4  # OpenCV draws at sixteenths of a pixel
_BOXES = "boxes are not pixel labels; cracks need polygons, lines or masks"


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


@contextmanager
def _whole(kind: str, path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DatasetError(f"{path} is not a whole {kind} file: {cause}") from error


def _draw(mask: np.ndarray, points: Iterable[Any], closed: bool = True) -> None:
    """The points count from the picture's corner, where our pixel centres are at halves."""
    fixed = np.rint((np.array(points, float).reshape(-1, 2) - 0.5) * 2**_SHIFT).astype(np.int32)
    if closed:
        cv2.fillPoly(mask, [fixed], 1, shift=_SHIFT)
    else:
        cv2.polylines(mask, [fixed], False, 1, LINE_WIDTH - 1, shift=_SHIFT)


def labelme_classes(path: Path, content: Mapping[str, Any]) -> set[str]:
    with _whole("LabelMe", path):
        return {str(item["label"]) for item in content["shapes"]}


def labelme_mask(path: Path, cracks: Collection[str], shape: tuple[int, int]) -> np.ndarray:
    content = read_json(path)
    with _label_file(path):
        mask = np.zeros((content.get("imageHeight") or shape[0], content.get("imageWidth") or shape[1]), np.uint8)
        for item in (item for item in content["shapes"] if str(item["label"]) in cracks):
            match item.get("shape_type") or "polygon":
                case "polygon":
                    _draw(mask, item["points"])
                case "line" | "linestrip":
                    _draw(mask, item["points"], closed=False)
                case "mask":
                    _paste(mask, item["mask"], np.min(item["points"], axis=0))
                case kind:
                    raise PhotoError(f"a crack is drawn as a {kind}; only polygons, lines and masks are read")
        return mask.view(bool)


def _paste(mask: np.ndarray, png_in_base64: str, corner: np.ndarray) -> None:
    """LabelMe stores a painted shape as a picture of its box, which may have been dragged over the photo's edge."""
    with Image.open(io.BytesIO(base64.b64decode(png_in_base64)), formats=["PNG"]) as painted:
        rows, columns = np.asarray(painted.convert("L")).nonzero()
    rows, columns = rows + int(corner[1]), columns + int(corner[0])
    inside = (rows >= 0) & (rows < mask.shape[0]) & (columns >= 0) & (columns < mask.shape[1])
    mask[rows[inside], columns[inside]] = 1


def coco_classes(path: Path, content: Mapping[str, Any]) -> set[str]:
    """Without the heading that Roboflow lists above the classes, unless it is used itself."""
    with _whole("COCO", path):
        categories, used = content["categories"], {each["category_id"] for each in content["annotations"]}
        headings = {each.get("supercategory") for each in categories if each.get("supercategory") != each["name"]}
        return {str(each["name"]) for each in categories if each["id"] in used or each["name"] not in headings}


def coco_labels(path: Path, content: Mapping[str, Any], cracks: Collection[str]) -> list[tuple[str, LabelReader]]:
    """Each picture's file name, and the reader of its label."""
    with _whole("COCO", path):
        numbers = {category["id"] for category in content["categories"] if str(category["name"]) in cracks}
        outlines = defaultdict(list)
        for annotation in content["annotations"]:
            if annotation["category_id"] in numbers:
                outlines[annotation["image_id"]].append(annotation.get("segmentation"))
        return [
            (image["file_name"], partial(_coco_mask, path, outlines[image["id"]], (image["height"], image["width"])))
            for image in content["images"]
        ]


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


def yolo_classes(root: Path) -> dict[int, str]:
    """From the set's YAML file; none where there is no such file."""
    import yaml

    if not (path := next(root.glob("*.y*ml"), None)):
        return {}
    try:
        names = yaml.safe_load(path.read_bytes())["names"]
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise DatasetError(f"{path} does not list the classes under `names`") from error
    return {number: str(name) for number, name in (names.items() if isinstance(names, dict) else enumerate(names))}


def yolo_mask(path: Path, cracks: Collection[int] | None, shape: tuple[int, int]) -> np.ndarray:
    """`cracks` is None where the classes have no names."""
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
