"""An exported network with its convolutions in 8-bit integers, which about doubles its speed on a CPU."""

import logging
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import quantization

_IN_INTEGERS = re.compile("/(unet|stem|context)/")
GREY = 114
"""The level that stands for zero at the input, and so pads it: near ImageNet's mean, as in training."""


class _Pictures(quantization.CalibrationDataReader):
    def __init__(self, pictures: Iterable[np.ndarray]) -> None:
        self._feeds = ({"image": cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)[None]} for picture in pictures)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantised(model: onnx.ModelProto, pictures: Iterable[np.ndarray]) -> onnx.ModelProto:
    """`pictures` are RGB crops of one size, which set each layer's range. The morphology and the sides stay floats."""
    raw, centred = _fold_normalisation(model.graph)
    as_bytes = {"scale": np.array(1, np.float32), "zero_point": np.array(GREY, np.uint8)}
    # The morphology's padding of minus infinity has no range, and needs none.
    with _scratch_files(model) as (source, path), np.errstate(invalid="ignore"):
        quantization.quantize_static(
            source,
            path,
            _Pictures(pictures),
            nodes_to_quantize=[node.name for node in model.graph.node if _IN_INTEGERS.search(node.name)],
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # without VNNI, a CPU's sums of full 8-bit products overflow
            extra_options={"TensorQuantOverrides": {centred: [as_bytes]}},
        )
        model = onnx.load(path)
    # The picture's bytes are the quantised input already.
    (rounding,) = (node for node in model.graph.node if centred in node.input)
    for node in model.graph.node:
        if rounding.output[0] in node.input:
            node.input[0] = raw
    return onnx.utils.Extractor(onnx.shape_inference.infer_shapes(model)).extract_model(["image"], ["probability"])


def with_quantised_products(model: onnx.ModelProto) -> onnx.ModelProto:
    """For a ConvNeXt, whose work is matrix products: their ranges are found for each picture as it runs."""
    with _scratch_files(model) as (source, path):
        quantization.quantize_dynamic(source, path, ["MatMul"], per_channel=True, reduce_range=True)
        return onnx.load(path)


@contextmanager
def _scratch_files(model: onnx.ModelProto) -> Iterator[tuple[Path, Path]]:
    """The model as a file, since older runtimes spoil one that they are handed in memory, and a path for the result."""
    logging.getLogger().addFilter(lambda record: "pre-processing" not in record.getMessage())
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, source := Path(scratch, "floats.onnx"))
        yield source, Path(scratch, "integers.onnx")


def _fold_normalisation(graph: onnx.GraphProto) -> tuple[str, str]:
    """Move mean and deviation into the first convolution. Returns the names of the input as bytes and as floats.

    It also gains a fourth, unused channel: the runtime's fast kernels take channels in fours.
    """
    cast, subtract, divide, first = (
        next(node for node in graph.node if node.op_type == kind) for kind in ("Cast", "Sub", "Div", "Conv")
    )
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    tensors |= {node.output[0]: node.attribute[0].t for node in graph.node if node.op_type == "Constant"}
    names = subtract.input[1], divide.input[1], *first.input[1:]
    mean, deviation, weights, bias = (numpy_helper.to_array(tensors[name]) for name in names)
    weights = weights / deviation
    bias = bias + (weights * (GREY - mean)).sum(axis=(1, 2, 3))
    weights = np.pad(weights, [(0, 0), (0, 1), (0, 0), (0, 0)])
    for name, values in zip(names, (GREY, 1, weights, bias), strict=True):
        tensors[name].CopyFrom(numpy_helper.from_array(np.array(values, np.float32), name))
    graph.input[0].type.tensor_type.shape.dim[3].dim_value = 4
    return cast.input[0], divide.output[0]
