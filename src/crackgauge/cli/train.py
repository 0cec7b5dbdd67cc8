"""`crackgauge train`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crackgauge.cli.console import one_line_errors, out, printable
from crackgauge.cli.evaluate import CrackClass
from crackgauge.cli.options import Data
from crackgauge.errors import needing


def train(
    data: Data,
    output: Annotated[
        Path, Option("--output", "-o", metavar="RUN", help="The run's folder. An unfinished run resumes.")
    ],
    recipe: Annotated[str | None, Argument(metavar="[RECIPE]", help="A TOML file or a packaged recipe.")] = None,
    minutes: Annotated[float | None, Option(min=0.001, help="A time limit in place of the recipe's.")] = None,
    devices: Annotated[int | None, Option(min=1, help="How many GPUs to use.", show_default="all")] = None,
    crack_class: CrackClass = None,
) -> None:
    """Fine-tune the shipped model on your own pictures, or train by a recipe."""
    with one_line_errors():
        with needing("train"):
            from crackgauge.training import run
            from crackgauge.training.recipe import default_recipe, read_recipe
        plan = read_recipe(recipe) if recipe else default_recipe(data, crack_class or ())
        plan = plan.with_crack_classes(crack_class or ()).model_copy(update={"minutes": minutes or plan.minutes})
        run.train(plan, data, output, devices, lambda text: out.print(printable(text)))
