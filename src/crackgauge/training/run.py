"""A training run from its recipe to its model files. Started again on the same folder, it resumes."""

import copy
import json
import logging
import shutil
import sys
import warnings
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from typing import Literal

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.utilities import rank_zero_only

from crackgauge.detect.detector import METHODS, Detector, load_detector
from crackgauge.errors import UsageError
from crackgauge.storage.files import write_file
from crackgauge.training.cin import Cin, CinConfig
from crackgauge.training.crops import Crops
from crackgauge.training.learner import Learner
from crackgauge.training.model_files import TrainableNetwork, load_weights
from crackgauge.training.network import MorphUNet, NetworkConfig
from crackgauge.training.recipe import Recipe
from crackgauge.training.scout import Scout, ScoutConfig
from crackgauge.training.splitting import Split, split_sources

CHECKPOINT_EVERY = timedelta(seconds=30)
_FROM_NOTHING = ("imagenet", "scratch")


def train(
    recipe: Recipe, data: Path, run: Path, devices: int | None = None, say: Callable[[str], None] = print
) -> Path:
    """Train, and return the path of the ONNX file. By default every GPU is used, or else the CPU.

    A cross-validation has a folder for each fold, and returns the first fold's model.
    """
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    logging.getLogger("timm").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="lightning")
    torch.manual_seed(recipe.seed)
    start, teacher = _starting_network(recipe), _teacher(recipe)  # a fault here should not wait for the audit
    if isinstance(start, MorphUNet):  # a crop lies on the network's grid
        recipe = recipe.model_copy(update={"crop": recipe.crop + -recipe.crop % start.config.stride})
    folds, say = split_sources(recipe, data), rank_zero_only(say)
    runs = [run / f"fold-{number}" for number in range(1, len(folds) + 1)] if recipe.folds else [run]
    for folder, splits in zip(runs, folds, strict=True):
        _claim(folder, recipe, splits, data)
        if (folder / "finished").exists():
            say(f"{folder} has finished already.")
        else:
            _report_audit(splits, folder, say)
            _fit(recipe, copy.deepcopy(start), teacher, splits, folder, devices, say)
    if recipe.folds:
        scores = [float((folder / "finished").read_text()) for folder in runs]
        say(f"Mean {recipe.metric} of {len(runs)} folds: {fmean(scores):.4f} ({min(scores):.4f} to {max(scores):.4f})")
    model, option = runs[0] / "model.onnx", "--verifier" if recipe.verifies else "--model"
    use = f"The scout is {model}." if recipe.scouts else f"Use the model with: inspect {option} {model}"
    say(f"The curves are in {runs[0] / 'curves.png'}. {use}")
    return model


def _fit(
    recipe: Recipe,
    network: TrainableNetwork,
    teacher: Detector | None,
    splits: Sequence[Split],
    run: Path,
    devices: int | None,
    say: Callable[[str], None],
) -> None:
    trainer = lightning.Trainer(
        devices=devices or "auto",
        precision=_precision(),
        max_steps=recipe.steps,
        max_epochs=1,
        gradient_clip_val=5,
        logger=False,
        enable_model_summary=False,
        enable_progress_bar=sys.stdout.isatty(),
        callbacks=[
            ModelCheckpoint(run, "checkpoint", train_time_interval=CHECKPOINT_EVERY, enable_version_counter=False)
        ],
    )
    checkpoint, scratch = run / "checkpoint.ckpt", run / f"scratch-{trainer.global_rank}"
    scratch.mkdir(exist_ok=True)
    try:
        learner = Learner(network, Crops(recipe, splits, scratch / "pictures", teacher), splits, run, say)
        if checkpoint.exists():
            say("Resuming from the last checkpoint.")
        elif recipe.start_from not in _FROM_NOTHING and trainer.is_global_zero:
            learner.validate_start()
        trainer.fit(learner, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    if trainer.is_global_zero:
        write_file(run / "finished", str(max(entry.score for entry in learner.history)).encode())
    trainer.strategy.barrier()


def _precision() -> Literal["bf16-mixed", "32-true"]:
    """bfloat16 where the hardware computes in it; emulated, it is many times slower than float32."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return "bf16-mixed" if native else "32-true"


def _starting_network(recipe: Recipe) -> TrainableNetwork:
    if recipe.start_from in _FROM_NOTHING and recipe.scouts:
        return Scout(ScoutConfig())
    if recipe.start_from in _FROM_NOTHING and recipe.classifies:
        return Cin(recipe.classifier or CinConfig())
    if recipe.start_from in _FROM_NOTHING:
        return MorphUNet(recipe.network or NetworkConfig(), pretrained=recipe.start_from == "imagenet")
    if recipe.network or recipe.classifier:
        raise UsageError(f"the weights of {recipe.start_from} bring their own network; the recipe must not give one")
    network = load_weights(recipe.start_from)
    if isinstance(network, Cin) != recipe.classifies:
        raise UsageError(f"the weights of {recipe.start_from} are not for the method {recipe.method}")
    return network


def _teacher(recipe: Recipe) -> Detector | None:
    if recipe.verifies or recipe.scouts:
        return load_detector(model=METHODS.get(recipe.proposer, Path(recipe.proposer)), verifier="none")
    if not any(source.needs_teacher for source in recipe.sources):
        return None
    if recipe.start_from in _FROM_NOTHING:
        raise UsageError("mined, incomplete and model-labelled sources need a trained model in start_from")
    return load_detector(
        model=METHODS.get(recipe.start_from, Path(recipe.start_from).with_suffix(".onnx")), verifier="none"
    )


def _claim(run: Path, recipe: Recipe, splits: Sequence[Split], data: Path) -> None:
    """Record what is trained, and refuse a folder that holds anything else. Only the time limit may change."""
    pictures = {
        part: [sample.image.relative_to(data).as_posix() for split in splits for sample in getattr(split, part)]
        for part in ("training", "validation")
    }
    record, path = {"recipe": _without_limit(recipe), **pictures}, run / "run.json"
    if path.exists():
        begun = json.loads(path.read_bytes())
        # Through the model, which fills in what was not yet a key when the run began.
        if begun | {"recipe": _without_limit(Recipe(**begun["recipe"], minutes=1))} != record:
            raise UsageError(f"{run} holds a run with another recipe or other pictures; choose another folder")
    elif any(run.glob("model.*")):
        raise UsageError(f"{run} holds a model already; choose another folder")
    write_file(path, json.dumps(record, indent=1).encode())


def _without_limit(recipe: Recipe) -> dict[str, object]:
    return recipe.model_dump(mode="json", exclude={"minutes"})


def _report_audit(splits: Sequence[Split], run: Path, say: Callable[[str], None]) -> None:
    lines = []
    for split in splits:
        name = "" if split.source.path == "." else f"{split.source.path}: "
        say(f"{name}{len(split.training)} pictures to train on, {len(split.validation)} to validate on")
        for kind, cases in split.audit.findings.items():
            say(f"  {kind}: {len(cases)}")
            lines += [f"{kind}: {case}\n" for case in cases]
    if lines:
        say(f"  Each case is listed in {run / 'audit.txt'}. Nothing that validation or test shows is trained on.")
    write_file(run / "audit.txt", "".join(lines).encode(errors="replace"))
