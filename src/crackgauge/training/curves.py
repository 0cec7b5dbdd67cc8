"""A run's history, as a table and as a picture."""

import csv
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from pydantic import BaseModel

from crackgauge.files import replacing


class Validation(BaseModel):
    step: int
    progress: float
    loss: float | None
    """The mean training loss since the validation before."""
    score: float
    threshold: float
    sources: dict[str, float]


def write_curves(history: Sequence[Validation], metric: str, run: Path) -> None:
    sources = list(history[-1].sources) if len(history[-1].sources) > 1 else []
    with replacing(run / "curves.csv") as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["step", "loss", "threshold", metric, *(f"{metric} {name}" for name in sources)])
        for entry in history:
            numbers = [entry.loss, entry.threshold, entry.score, *(entry.sources[name] for name in sources)]
            table.writerow([entry.step, *("" if number is None else f"{number:.4f}" for number in numbers)])
    figure, steps = Figure(figsize=(10, 4), layout="constrained"), [entry.step for entry in history]
    loss, score = figure.add_subplot(121), figure.add_subplot(122)
    loss.plot(steps, [float("nan") if entry.loss is None else entry.loss for entry in history], "o-")
    loss.set(xlabel="step", title="Training loss")
    for name in sources:
        score.plot(steps, [entry.sources[name] for entry in history], linewidth=1, label=name.replace("$", r"\$"))
    score.plot(steps, [entry.score for entry in history], "ko-", label="all validation pictures")
    score.set(xlabel="step", title=f"Validation {metric}")
    score.legend(fontsize="small")
    with replacing(run / "curves.png") as scratch:
        figure.savefig(scratch, format="png")
