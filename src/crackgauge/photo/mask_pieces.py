"""A given mask, cut into the same pieces as its picture."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from crackgauge.errors import PhotoError
from crackgauge.photo.masks import fit_mask, mask_of_array, read_mask
from crackgauge.photo.opening import open_mosaic
from crackgauge.photo.picture import Picture
from crackgauge.photo.read import MAX_PIXELS
from crackgauge.photo.sampling import Grey

MaskSource = str | os.PathLike[str] | np.ndarray


def mask_pieces(source: MaskSource, picture: Picture) -> Iterator[np.ndarray]:
    with ExitStack() as stack:
        if isinstance(source, np.ndarray) or picture.shape[0] * picture.shape[1] <= MAX_PIXELS:
            whole = mask_of_array(source) if isinstance(source, np.ndarray) else read_mask(Path(source))
            mask: Grey = whole if picture.is_mosaic else fit_mask(whole, picture.whole())
        else:
            mask = stack.enter_context(closing(open_mosaic(Path(source)))).as_mask()
        if mask.shape != picture.shape:
            raise PhotoError("a mosaic's mask must have the mosaic's size")
        yield from (mask[tile.window] for tile in picture.tiles)
