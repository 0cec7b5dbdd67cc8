"""A network's two files: ONNX to run it, safetensors to train it further. Neither can hold code."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional

from crackgauge.detect.detector import METHODS
from crackgauge.detect.model_file import METADATA_KEY, ModelMetadata
from crackgauge.errors import ModelError
from crackgauge.results import ModelInfo
from crackgauge.storage.files import write_file
from crackgauge.training.cin import Cin, CinConfig
from crackgauge.training.network import MorphUNet, NetworkConfig
from crackgauge.training.scout import Scout

TrainableNetwork = MorphUNet | Cin | Scout


class _Deployed(nn.Module):
    def __init__(self, network: TrainableNetwork, zooms: Sequence[float]) -> None:
        super().__init__()
        self.network, self.zooms = network, zooms

    def forward(self, image: Tensor) -> Tensor:
        image = image.permute(0, 3, 1, 2).float()
        if not self.zooms:
            return self.network.probability(image)
        return torch.stack([self._both_ways_up(image, zoom) for zoom in self.zooms]).mean(dim=0)

    def _both_ways_up(self, image: Tensor, zoom: float) -> Tensor:
        zoomed = functional.interpolate(image, scale_factor=zoom, mode="bilinear")
        answer = self.network.probability(zoomed) + self.network.probability(zoomed.flip(2, 3)).flip(2, 3)
        return functional.interpolate(answer / 2, image.shape[2:], mode="bilinear")


class LiveModel:
    """Runs a network where it is, so that on a GPU validation does not wait for the CPU."""

    channels, threads = 3, 1

    def __init__(self, network: TrainableNetwork, metadata: ModelMetadata, zooms: Sequence[float] = ()) -> None:
        self.metadata, self._deployed = metadata, _Deployed(network, zooms).eval()
        self.info = ModelInfo(name=metadata.name, sha256="", threshold=metadata.threshold)

    def run(self, images: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return self._deployed(torch.tensor(images, device=next(self._deployed.parameters()).device)).cpu().numpy()


def export(network: TrainableNetwork, zooms: Sequence[float] = ()) -> onnx.ModelProto:
    """Of a network that is on the CPU. With `zooms`, the graph averages its answers at each."""
    buffer, (example, axes) = io.BytesIO(), network.example()
    # The tracing exporter takes a second where the default one takes many, and every validation exports.
    with torch.no_grad(), torch.autocast("cpu", enabled=False), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Deployed(network, zooms).eval(),
            (example,),
            buffer,  # type: ignore[arg-type]
            input_names=["image"],
            output_names=["probability"],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def save_onnx(model: onnx.ModelProto, metadata: ModelMetadata, path: Path) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: metadata.model_dump_json()})
    write_file(path, model.SerializeToString())


def save_weights(network: TrainableNetwork, path: Path) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    write_file(path, save(tensors, {METADATA_KEY: network.config.model_dump_json()}))


def load_weights(method_or_path: str | Path) -> TrainableNetwork:
    """A shipped method's weights by its name, or those of a run by the path of either of its two files."""
    path = METHODS.get(str(method_or_path), Path(method_or_path))
    path = path.with_suffix(".safetensors") if path.suffix == ".onnx" else path
    try:
        with safe_open(path, "pt") as file:
            config = TypeAdapter[NetworkConfig | CinConfig](NetworkConfig | CinConfig).validate_json(
                file.metadata()[METADATA_KEY]
            )
            network = Cin(config) if isinstance(config, CinConfig) else MorphUNet(config)
            network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, TypeError, ValidationError, RuntimeError) as error:
        raise ModelError(f"{path} is missing, damaged, or not the model.safetensors of a crackgauge run") from error
    return network
