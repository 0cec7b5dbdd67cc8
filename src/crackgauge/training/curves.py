"""A run's history, as a table and as a picture."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from crackgauge.export.tables import write_csv
from crackgauge.render.figures import Chart, write_charts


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
    losses = {"mean since the last validation": [(e.step, e.loss) for e in history if e.loss is not None]}
    scores = {"all validation pictures": [(e.step, e.score) for e in history]}
    scores |= {name: [(e.step, e.sources[name]) for e in history] for name in sources}
    charts = Chart("Training loss", "step", losses), Chart(f"Validation {metric}", "step", scores)
    write_charts(charts, run / "curves.png")
