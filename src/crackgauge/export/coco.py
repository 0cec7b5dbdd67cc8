"""COCO: one annotation for each crack, as a run-length mask."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as coco

from crackgauge.render.mask import patch
from crackgauge.results import Crack, PhotoInfo
from crackgauge.summary.entries import Contents
from crackgauge.summary.labelled import ORIGIN, labelled_photos
from crackgauge.summary.rows import crack_row


def write(contents: Contents, path: Path) -> list[str]:
    images, annotations, remarks = [], list[dict[str, Any]](), list[str]()
    for each in labelled_photos(contents, contents.entries, path, "images", remarks):
        photo, review = each.result.photo, each.result.review
        image = {"id": each.number, "file_name": f"images/{each.image.name}", "photo": each.entry.name}
        images.append(image | {"width": photo.width, "height": photo.height, "corrections": review.corrections()})
        for crack in each.result.cracks:
            names = {"id": len(annotations) + 1, "image_id": each.number, "category_id": 1, "iscrowd": 0}
            attributes = crack_row(each.number, each.entry, each.result, crack)
            annotations.append(names | _outline(crack, photo) | {"attributes": attributes})
    dataset = {
        "info": {"description": f"{contents.presentation.title}. {ORIGIN}"},
        "categories": [{"id": 1, "name": "crack"}],
        "images": images,
        "annotations": annotations,
    }
    (path / "annotations.coco.json").write_text(json.dumps(dataset), "ascii")
    return remarks


def _outline(crack: Crack, photo: PhotoInfo) -> dict[str, Any]:
    """From the crack's pixels alone: a whole mask for each crack would cost the photo's area."""
    places = []
    for segment in crack.segments:
        (left, top), mask = patch(segment, photo)
        rows, columns = np.divmod(np.flatnonzero(mask.view(bool)), mask.shape[1])
        places.append((columns + left) * photo.height + rows + top)  # COCO counts down the columns
    pixels = np.sort(np.concatenate(places))
    breaks = np.flatnonzero(np.diff(pixels) > 1)
    runs = np.column_stack([pixels[np.r_[0, breaks + 1]], pixels[np.r_[breaks, -1]] + 1])
    counts = np.trim_zeros(np.diff(runs.ravel(), prepend=0, append=photo.width * photo.height), "b")
    size = [photo.height, photo.width]
    packed = coco.frPyObjects({"size": size, "counts": counts.tolist()}, *size)
    segmentation = {"size": size, "counts": packed["counts"].decode()}
    return {"segmentation": segmentation, "area": int(coco.area(packed)), "bbox": coco.toBbox(packed).tolist()}
