"""A recipe: everything that decides a training run, as a TOML file."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from crackgauge.datasets.layouts import open_dataset
from crackgauge.detect.cin_kmeans.classifier import INPUT_SIDE
from crackgauge.detect.model_file import Method
from crackgauge.errors import UsageError
from crackgauge.training.cin import CinConfig
from crackgauge.training.network import NetworkConfig

RECIPES = Path(__file__).parent / "recipes"
ZOOM_STEPS = 4  # zooms are whole quarters, so that a padded input stays on the network's grid at each


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(_Strict):
    """One set of pictures."""

    path: str = "."
    """Below the folder given as `--data`."""
    share: float = Field(1, ge=0)
    """Its weight when crops are drawn. With 0 the whole set is validation."""
    masks: Literal["complete", "incomplete", "sound", "model-labelled"] = "complete"
    """Beside "incomplete" masks, what the starting model takes for a crack is ignored. "sound" pictures have neither
    masks nor cracks. "model-labelled" ones have no masks, and the starting model draws them."""
    crack_classes: tuple[str, ...] = ()
    """The classes of its labels that count as cracks, where their names do not tell."""
    mined: float = Field(0, ge=0, le=1)
    """The share of its crops that is placed on the starting model's false alarms."""
    hold_out: str | None = None
    """A text file below `--data` that lists file names or source photos never to be used."""
    test_photos: re.Pattern[str] | None = None
    """A pattern for the source photos that are never to be used."""
    leave_out: str | None = None
    """A text file below `--data`, or beside the package's recipes, that lists wrongly labelled files."""
    source_photo: re.Pattern[str] | None = None
    """A pattern for a picture's name whose first matching group is its source photo."""
    limit: PositiveInt | None = None
    despeckle: bool = False
    """The masks are fringed with JPEG noise that was set to white."""
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.7, 1.5)
    rendered_cracks: float = Field(0, ge=0, le=1)
    """The share of its crops that a crack is rendered into."""
    transplanted_cracks: float = Field(0, ge=0, le=1)
    """The share of its other crops that gets a real crack from a source that `gives` cracks."""
    transplanted_paint: float = Field(0, ge=0, le=1)
    """The share of its crops that gets real paint and dirt from a source that `gives` paint."""
    gives: Literal["cracks", "paint"] | None = None
    look_alikes: float | None = Field(None, ge=0, le=1)
    """In place of the recipe's share; a street has look-alikes enough of its own."""
    tolerance: PositiveFloat = 4
    """Of clIoU in validation, in pixels."""
    validation_weight: float = Field(1, ge=0)

    @property
    def has_masks(self) -> bool:
        return self.masks in ("complete", "incomplete")

    @property
    def needs_teacher(self) -> bool:
        return bool(self.mined) or self.masks in ("incomplete", "model-labelled")


class Augmentation(_Strict):
    """Each is the share of crops that it applies to. All crops are mirrored and turned by quarters."""

    any_angle: float = Field(0.6, ge=0, le=1)
    light: float = Field(0.9, ge=0, le=1)
    camera: float = Field(0.5, ge=0, le=1)
    shadows: float = Field(0, ge=0, le=1)
    look_alikes: float = Field(0, ge=0, le=1)
    crayon: float = Field(0, ge=0, le=1)
    shake: float = Field(0, ge=0, le=1)


class Recipe(_Strict):
    name: str
    method: Method = "morph-unet"
    """A "verifier" learns to tell the hits of the detector in `proposer` from its false alarms. A "scout"
    learns where that detector need not look."""
    proposer: str = "morph-unet"
    """A shipped method, or the `model.onnx` of a run."""
    start_from: str = "imagenet"
    """"imagenet" for a pretrained encoder, "scratch", a shipped method, or the `model.safetensors` of a run."""
    network: NetworkConfig | None = None
    """Only when starting from "imagenet" or "scratch"; trained weights bring their own."""
    classifier: CinConfig | None = None
    """The same for the method "cin-kmeans"."""
    sources: tuple[Source, ...] = Field((Source(),), min_length=1)
    labels: Literal["as-drawn", "thickened", "centre-line"] = "thickened"
    augmentation: Augmentation = Augmentation()
    crop: int = Field(192, ge=32, multiple_of=16)
    batch: PositiveInt = 16
    steps: PositiveInt
    minutes: PositiveFloat
    """The run ends at `steps` or at this time, whichever comes first, and its learning rate falls in time for both."""
    learning_rate: PositiveFloat = 0.002
    encoder_rate: PositiveFloat = 1
    """The encoder's learning rate as a share of that. A large pretrained one forgets what it knew at the full rate."""
    weight_decay: float = Field(0.02, ge=0)
    cross_entropy: float = Field(1, ge=0)
    """Its weight beside the Dice loss. The paper has none."""
    squared_dice: bool = False
    """With squares in the Dice loss, probabilities stay graded; the paper's form drives them all to 0 or 1."""
    validation_share: float = Field(0.15, gt=0, lt=1)
    """Of the source photos, where a set has no validation split."""
    validation_limit: PositiveInt = 100
    """Pictures from each source."""
    validations: PositiveInt = 8
    folds: int | None = Field(None, ge=2)
    """Cross-validate: one run for each fold of the source photos, in place of `validation_share`."""
    select_by: Literal["cliou", "f1"] = "cliou"
    """A classifier is always chosen by its balanced accuracy."""
    threshold: float | None = Field(None, gt=0, lt=1)
    """Written into the finished model. Without it, a classifier has 0.5, and a morph-unet its best on validation."""
    shrinks: tuple[PositiveInt, ...] = Field((1,), min_length=1)
    """The finished model looks at each photo shrunk by each of these factors."""
    smallest_view: PositiveInt = 64
    """But not to fewer pixels a side. With 17, it finds a crack that is a fifth of a microscope's picture."""
    averaged_zooms: tuple[Annotated[float, Field(gt=0, multiple_of=1 / ZOOM_STEPS)], ...] = ()
    """The finished model averages its answers at these zooms, each upright and upside down: slower, and steadier."""
    eight_bit: bool = False
    """The finished light network computes in 8-bit integers, and is validated so."""
    seed: int = Field(0, ge=0)

    def with_crack_classes(self, classes: Sequence[str]) -> Self:
        """For each source that names none itself."""
        sources = tuple(
            each.model_copy(update={"crack_classes": each.crack_classes or tuple(classes)}) for each in self.sources
        )
        return self.model_copy(update={"sources": sources})

    @property
    def classifies(self) -> bool:
        return self.method == "cin-kmeans"

    @property
    def crop_side(self) -> int:
        return INPUT_SIDE if self.classifies else self.crop

    @property
    def verifies(self) -> bool:
        return self.method == "verifier"

    @property
    def scouts(self) -> bool:
        return self.method == "scout"

    @property
    def metric(self) -> str:
        if self.scouts:
            return "recall"
        return "balanced accuracy" if self.classifies or self.verifies else self.select_by


def read_recipe(name_or_path: str | Path = "fine-tune") -> Recipe:
    """Read a TOML file, or one of the package's recipes by name."""
    packaged = {path.relative_to(RECIPES).with_suffix("").as_posix(): path for path in sorted(RECIPES.rglob("*.toml"))}
    path = packaged.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise UsageError(f"the recipe {name_or_path} is neither a file nor one of: {', '.join(packaged)}")
    try:
        text = path.read_text("utf-8-sig")
        return Recipe.model_validate({"name": path.stem, **tomllib.loads(text)})
    except ValidationError as error:
        faults = "; ".join(f"{_place(fault['loc'], text)}: {fault['msg']}" for fault in error.errors())
        raise UsageError(f"{path}: {faults}") from error
    except ValueError as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}") from error


def _place(keys: tuple[int | str, ...], text: str) -> str:
    """A key's path, with its line where only one can be meant."""
    setting = re.compile(rf"\s*\[*{re.escape(str(keys[-1]))}\s*[=\]]")
    lines = [number for number, line in enumerate(text.splitlines(), 1) if setting.match(line)]
    return (f"line {lines[0]}, " if len(lines) == 1 else "") + ".".join(map(str, keys))


def default_recipe(data: Path, crack_classes: Sequence[str] = ()) -> Recipe:
    """Fine-tuning of the shipped model that can learn from these labels."""
    return read_recipe("fine-tune-cin" if open_dataset(data, crack_classes).tiles else "fine-tune")
