"""The reviewed photos as images/ and masks/, for `crackgauge train`."""

from pathlib import Path

from crackgauge.errors import UsageError
from crackgauge.render.mask import draw_mask, encode_png
from crackgauge.storage.files import write_file
from crackgauge.summary.entries import Contents, inspected
from crackgauge.summary.labelled import labelled_photos


def write(contents: Contents, path: Path) -> list[str]:
    reviewed = [entry for _, entry, result in inspected(contents.entries) if result.review.reviewed == "yes"]
    if not reviewed:
        raise UsageError("a training set holds the photos that are marked as reviewed, and none is")
    remarks = list[str]()
    for each in labelled_photos(contents, reviewed, path, "images", remarks):
        write_file(path / "masks" / f"{each.image.stem}.png", encode_png(draw_mask(each.result)))
    return remarks
