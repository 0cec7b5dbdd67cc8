"""One training step, the schedule, and keeping the best model."""

import copy
import math
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import onnx
import torch
from torch import Tensor

from crackgauge.detect.detector import detector_for
from crackgauge.detect.model_file import Model, ModelFile, ModelMetadata
from crackgauge.training.cin import Cin
from crackgauge.training.crops import Batches, Crops
from crackgauge.training.curves import Validation, write_curves
from crackgauge.training.losses import multiple_loss, scout_loss, tile_loss, verifier_loss
from crackgauge.training.model_files import LiveModel, TrainableNetwork, export, save_onnx, save_weights
from crackgauge.training.quantising import quantised, with_quantised_products
from crackgauge.training.recipe import ZOOM_STEPS
from crackgauge.training.splitting import Split
from crackgauge.training.validation import validate, validate_scout, validate_verifier

WARM_UP = 0.03
CALIBRATION_CROPS = 96
VALIDATION_CROPS = 2  # of each picture, for a verifier or a scout
_LOSSES = {"cin-kmeans": tile_loss, "verifier": verifier_loss, "scout": scout_loss}
_VALIDATIONS_ON_CROPS = {"verifier": validate_verifier, "scout": validate_scout}


class Learner(lightning.LightningModule):
    """Trains `network`, and validates a running average of its weights; the best of those is the run's model."""

    def __init__(
        self, network: TrainableNetwork, crops: Crops, splits: Sequence[Split], run: Path, say: Callable[[str], None]
    ):
        super().__init__()
        self.network = network.to(memory_format=torch.channels_last).train()
        self.average = copy.deepcopy(self.network).requires_grad_(False)
        self.crops, self.recipe, self.splits, self.run, self.say = crops, crops.recipe, splits, run, say
        self.history: list[Validation] = []
        self.seconds = 0.0
        self._losses: list[Tensor] = []

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint.update(seconds=self.seconds, history=[entry.model_dump() for entry in self.history])

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.seconds, self.history = checkpoint["seconds"], [Validation(**entry) for entry in checkpoint["history"]]

    def configure_optimizers(self) -> torch.optim.Optimizer:
        groups: dict[tuple[bool, bool], list[Tensor]] = {}
        for name, parameter in self.network.named_parameters():
            groups.setdefault((".encoder." in name, parameter.ndim in (2, 4)), []).append(parameter)
        return torch.optim.AdamW(
            [
                {
                    "params": parameters,
                    "rate": self.recipe.encoder_rate if in_encoder else 1,
                    "weight_decay": self.recipe.weight_decay * is_filter,
                }
                for (in_encoder, is_filter), parameters in groups.items()
            ],
            foreach=True,
        )

    def train_dataloader(self) -> torch.utils.data.DataLoader:
        # On a CPU the network needs the cores itself.
        workers = 0 if self.device.type == "cpu" else max((os.cpu_count() or 1) // self.trainer.world_size - 1, 0)
        batches = Batches(self.crops, self.global_step, self.global_rank)
        return torch.utils.data.DataLoader(batches, batch_size=None, num_workers=workers)

    def progress(self) -> float:
        """From 0 to 1, by steps or by time, whichever is further. All devices follow the first one's clock."""
        seconds = self.trainer.strategy.broadcast(self.seconds)
        return min(max(self.global_step / self.recipe.steps, seconds / 60 / self.recipe.minutes), 1)

    def on_train_start(self) -> None:
        self._clock = time.monotonic()

    def validate_start(self) -> None:
        """Enter the starting weights as a candidate, so that fine-tuning cannot end worse than it began."""
        self._validate(0.0)

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        progress = self.progress()
        rate = min(progress / WARM_UP + 0.01, 1) * (1 + math.cos(math.pi * progress)) / 2
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = self.recipe.learning_rate * group["rate"] * rate
        pictures, targets = batch
        logits, recipe = self.network(pictures.permute(0, 3, 1, 2).float()), self.recipe
        if recipe.method in _LOSSES:
            loss = _LOSSES[recipe.method](logits, targets)
        else:
            loss = multiple_loss(logits, targets, recipe.cross_entropy, recipe.squared_dice)
        self._losses.append(loss.detach())
        self.log("loss", loss, prog_bar=True)
        return loss

    def on_train_batch_end(self, *_: object) -> None:
        weight = max(10 / (self.global_step + 10), 0.001)  # the average spans the last tenth of the steps
        for mean, new in zip(self.average.state_dict().values(), self.network.state_dict().values(), strict=True):
            if mean.is_floating_point():
                mean.lerp_(new, weight)
        self.seconds += time.monotonic() - self._clock
        self._clock = time.monotonic()
        progress, count = self.progress(), self.recipe.validations
        if self.trainer.is_global_zero and int(progress * count) > int(count * self._last_validated()):
            self._validate(progress)
        if progress >= 1:
            self.trainer.should_stop = True

    def _last_validated(self) -> float:
        return self.history[-1].progress if self.history else 0

    def _exported(self, network: TrainableNetwork) -> onnx.ModelProto:
        model = export(network, self.recipe.averaged_zooms)
        if not self.recipe.eight_bit:
            return model
        if self.recipe.verifies:
            return with_quantised_products(model)
        return quantised(model, [picture for picture, _ in self.crops.some(CALIBRATION_CROPS)])

    @cached_property
    def _validation_crops(self) -> list[tuple[np.ndarray, np.ndarray]]:
        splits = [
            replace(split, training=split.validation, source=split.source.model_copy(update={"share": share}))
            for split in self.splits
            if split.validation and (share := split.source.validation_weight)
        ]
        crops = Crops(self.recipe, splits, self.crops.cache.with_name("validation"), self.crops.teacher)
        return crops.some(VALIDATION_CROPS * sum(len(split.training) for split in splits))

    def _validate(self, progress: float) -> None:
        recipe, network = self.recipe, copy.deepcopy(self.average)
        stride = 1 if isinstance(network, Cin) else network.config.stride * (ZOOM_STEPS if recipe.averaged_zooms else 1)
        metadata = ModelMetadata(
            **recipe.model_dump(include={"method", "name", "shrinks", "smallest_view"}), threshold=0.5, stride=stride
        )
        exported = cache(lambda: self._exported(network.cpu()))
        model: Model = LiveModel(network, metadata, recipe.averaged_zooms)
        if self.device.type == "cpu":  # here the file that users will run is also the quicker
            save_onnx(exported(), metadata, candidate := self.crops.cache.with_name("candidate.onnx"))
            model = ModelFile(candidate, torch.get_num_threads())
        if on_crops := _VALIDATIONS_ON_CROPS.get(recipe.method):
            score, threshold, sources = on_crops(model, self._validation_crops), 0.5, dict[str, float]()
        else:
            score, threshold, sources = validate(detector_for(model), self.splits, recipe.metric)
        threshold = recipe.threshold or threshold
        best = all(score > earlier.score for earlier in self.history)
        if best:
            save_onnx(exported(), metadata.model_copy(update={"threshold": threshold}), self.run / "model.onnx")
            save_weights(network, self.run / "model.safetensors")
        loss = float(torch.stack(self._losses).mean()) if self._losses else None
        self._losses.clear()
        step = self.global_step
        entry = Validation(step=step, progress=progress, loss=loss, score=score, threshold=threshold, sources=sources)
        self.history.append(entry)
        write_curves(self.history, self.recipe.metric, self.run)
        self.say(f"{progress:4.0%}  step {step}: validation {self.recipe.metric} {score:.3f}" + ", best so far" * best)
