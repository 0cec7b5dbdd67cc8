"""`crackgauge train`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crackgauge.cli.console import one_line_errors, out, printable
from crackgauge.errors import UsageError


def train(
    data: Annotated[Path, Option(metavar="DIR", help="The labelled pictures.")],
    output: Annotated[Path, Option("--output", "-o", metavar="RUN", help="The run's folder. An unfinished run resumes.")],
    recipe: Annotated[str, Argument(metavar="[RECIPE]", help="A TOML file or a packaged recipe.")] = "fine-tune",
    minutes: Annotated[float | None, Option(min=0.001, help="A time limit in place of the recipe's.")] = None,
    devices: Annotated[int | None, Option(min=1, help="How many GPUs to use.", show_default="all")] = None,
) -> None:
    """Fine-tune the shipped model on your own pictures, or train by a recipe."""
    with one_line_errors():
        try:
            from crackgauge.training import run
            from crackgauge.training.recipe import read_recipe
        except ModuleNotFoundError as error:
            raise UsageError(f'training needs {error.name}; in the crackgauge folder: pip install ".[train]"') from error
        plan = read_recipe(recipe)
        plan = plan.model_copy(update={"minutes": minutes or plan.minutes})
        model = run.train(plan, data, output, devices, lambda text: out.print(printable(text)))
    out.print(printable(f"The curves are in {output / 'curves.png'}. Use the model with: inspect --model {model}"))
