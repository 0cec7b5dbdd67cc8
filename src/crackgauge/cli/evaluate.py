"""`crackgauge evaluate`"""

import itertools
import json
import math
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from crackgauge.cli.console import err, one_line_errors, out, printable, progress_bar
from crackgauge.cli.options import Data, Method, Model
from crackgauge.errors import UsageError

CrackClass = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A class of the labels that counts as crack. May be repeated.", show_default="by name"),
]


def evaluate(
    data: Data,
    split: Annotated[
        str | None,
        Option(metavar="NAME", help="train, val, test or all.", show_default="test if there is one, else all"),
    ] = None,
    crack_class: CrackClass = None,
    method: Method = None,
    model: Model = None,
    predictions: Annotated[Path | None, Option(metavar="DIR", help="Score these pictures; detect nothing.")] = None,
    reported: Annotated[bool, Option("--reported", help="Score the cracks that `inspect` reports.")] = False,
    threshold: Annotated[float, Option(metavar="X", help="For clIoU, F1 and IoU, from 0 to below 1.")] = 0.5,
    tolerance: Annotated[float, Option(metavar="PX", help="Of clIoU.")] = 4,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="For a table by image, a plot and the worst images.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a detector, or anyone's predictions, against labels."""
    from crackgauge.datasets.layouts import open_dataset
    from crackgauge.detect.detector import load_detector
    from crackgauge.evaluation import flags, predictors, run
    from crackgauge.evaluation.scores import DEFINITIONS

    with one_line_errors():
        if not (0 <= threshold < 1 and 0 <= tolerance < math.inf):
            raise UsageError("--threshold must be from 0 to below 1, and --tolerance 0 or more")
        if predictions and (method or model or reported):
            raise UsageError("--predictions takes the place of detection; give no --method, --model or --reported")
        dataset = open_dataset(data, crack_class or ())
        split = split or ("test" if "test" in dataset.splits else "all")
        samples = dataset.split(split)
        if dataset.unlabelled:
            first = dataset.unlabelled[0]
            err.print(printable(f"Pictures without a label, left out: {len(dataset.unlabelled)}, such as {first}"))
        if dataset.tiles and (predictions or output):
            raise UsageError(f"{data} has no masks, only sorted tiles; --predictions and --output need masks")
        with progress_bar("Scoring") as progress:
            done = itertools.count(1)

            def advance() -> None:
                progress(next(done), len(samples))

            if dataset.tiles:
                scores = flags.score_flags(
                    samples, predictors.flags_of(load_detector(method, model), reported), advance
                )
            else:
                using = predictors.reported_by if reported else predictors.probabilities_of
                predictor = (
                    predictors.predictions_in(predictions, samples)
                    if predictions
                    else using(load_detector(method, model))
                )
                scores = run.evaluate(samples, predictor, threshold, tolerance, output, advance)
    if as_json:
        echo(json.dumps(scores))
        return
    classes = f"; taken as cracks: {', '.join(dataset.classes)}" * bool(dataset.classes)
    out.print(printable(f"{len(samples)} images; layout: {dataset.layout}; split: {split}{classes}"))
    for key, (name, definition) in (flags.DEFINITIONS if dataset.tiles else DEFINITIONS).items():
        out.print(f"{name:10}{scores[key]:.4f}  {definition.format(threshold=threshold, tolerance=tolerance)}")
