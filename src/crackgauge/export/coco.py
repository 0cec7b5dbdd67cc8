"""COCO: one annotation for each crack, as polygons."""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from crackgauge.render.mask import patch
from crackgauge.render.polygons import polygons_of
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
    (path / "annotations.coco.json").write_text(json.dumps(dataset, separators=(",", ":")), "ascii")
    return remarks


def _outline(crack: Crack, photo: PhotoInfo) -> dict[str, Any]:
    """From the crack's own box: a whole mask for each crack would cost the photo's area."""
    patches = [patch(segment, photo) for segment in crack.segments]
    origin = np.min([corner for corner, _ in patches], axis=0)
    mask = np.zeros(np.max([(corner - origin)[::-1] + part.shape for corner, part in patches], axis=0), np.uint8)
    for corner, part in patches:
        left, top = corner - origin
        mask[top : top + part.shape[0], left : left + part.shape[1]] |= part
    left, top, width, height = cv2.boundingRect(mask)
    return {
        "segmentation": [(polygon + origin).ravel().tolist() for polygon in polygons_of(mask)],
        "area": cv2.countNonZero(mask),
        "bbox": [*(origin + np.array([left, top])).tolist(), width, height],
    }
