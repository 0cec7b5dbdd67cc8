"""Scoring a predictor on labelled pictures, a few at a time."""

import heapq
import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path

from crackgauge.cores import available_cores
from crackgauge.datasets.samples import Sample
from crackgauge.evaluation.counts import above, f_score, iou
from crackgauge.evaluation.pictures import comparison, write_precision_recall
from crackgauge.evaluation.predictors import Predictor
from crackgauge.evaluation.scores import ImageCounts, Scores
from crackgauge.export.tables import write_csv
from crackgauge.render.figures import write_sheet
from crackgauge.storage.files import write_file
from crackgauge.survey.processes import process_pool

WORST_SHOWN = 12
_FEW = 16  # pictures, for which no processes are started
_COUNTS = [f"{kind}_{count}" for kind in ("pixel", "line", "ois") for count in ("tp", "fp", "fn")]


def evaluate(
    samples: Sequence[Sample],
    predictor: Predictor,
    threshold: float = 0.5,
    tolerance: float = 4,
    output: Path | None = None,
    on_image: Callable[[], None] = lambda: None,
) -> dict[str, float]:
    """The nine scores and the number of images. `output` gets them, a table by image and two pictures."""
    scores, workers = Scores(), available_cores()
    worst: list[tuple[int, int]] = []

    def counted(pool: Executor) -> Iterator[ImageCounts]:
        """Predicted here, and counted in other processes, since the matching holds Python's lock."""
        running = deque[Future[ImageCounts]]()
        for sample in samples:
            photo, label = sample.load()
            running.append(pool.submit(ImageCounts.of, predictor(sample, photo), label, threshold, tolerance))
            if len(running) > 4 * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)

    def rows() -> Iterator[list[object]]:
        with process_pool(workers) if len(samples) > _FEW else ThreadPoolExecutor(workers) as pool:
            for index, image in enumerate(counted(pool)):
                scores.add(image)
                worst[:] = heapq.nlargest(WORST_SHOWN, [*worst, (image.centre_lines[1:].sum(), index)])
                on_image()
                ratios = iou(image.centre_lines), f_score(image.fixed), iou(image.fixed)
                counts = *image.fixed, *image.centre_lines, *image.best_edges
                yield [index + 1, samples[index].name, *map(float, ratios), image.aiu, image.best_f, *counts]

    if output is None:
        for _ in rows():
            pass
        return scores.summary()
    write_csv(output / "images.csv", ["image_no", "image", "cliou", "f1", "iou", "aiu", "best_f", *_COUNTS], rows())
    write_file(
        output / "scores.json",
        json.dumps({**scores.summary(), "threshold": threshold, "tolerance": tolerance}).encode(),
    )
    write_precision_recall(scores, output / "precision-recall.png")
    panels = []
    for errors, index in worst:
        photo, label = samples[index].load()
        picture = comparison(photo.pixels, above(predictor(samples[index], photo), threshold), label)
        panels.append((f"{samples[index].name[-34:]}\n{errors} centre-line pixels wrong", picture))
    write_sheet(panels, "The worst images. Green: found. Red: false alarm. Blue: missed.", output / "worst.png")
    return scores.summary()
