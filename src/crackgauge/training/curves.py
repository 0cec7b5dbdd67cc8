"""A run's history, as a table and as a picture."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from crackgauge.export.tables import write_csv
from crackgauge.render.figures import new_figure, save_figure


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
    rows = ([e.step, e.loss, e.threshold, e.score, *(e.sources[name] for name in sources)] for e in history)
    write_csv(run / "curves.csv", ["step", "loss", "threshold", metric, *(f"{metric} {n}" for n in sources)], rows)
    figure, steps = new_figure(10, 4), [entry.step for entry in history]
    loss, score = figure.add_subplot(121), figure.add_subplot(122)
    loss.plot(steps, [float("nan") if entry.loss is None else entry.loss for entry in history], "o-")
    loss.set(xlabel="step", title="Training loss")
    for name in sources:
        score.plot(steps, [entry.sources[name] for entry in history], linewidth=1, label=name.replace("$", r"\$"))
    score.plot(steps, [entry.score for entry in history], "ko-", label="all validation pictures")
    score.set(xlabel="step", title=f"Validation {metric}")
    figure.legend(loc="outside right center", fontsize="small")
    save_figure(figure, run / "curves.png")
