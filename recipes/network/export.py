"""Save a torch module as an ONNX file that `peakfinder.analysis.network.run_network` runs."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from peakfinder.analysis.network import open_session
from recipes.network.spectra import BANDS, FRAMES_PER_STEP

SMALLEST_HALVED = 1024  # values; biases and constants keep their precision


def export(module: torch.nn.Module, path: Path, licence: str) -> float:
    """Write `module`, which maps (1, frames, bands) in dB to (1, steps, outputs).

    Weights are stored as float16. Returns the largest difference between the file's outputs and
    the module's, on a random input of another length than the traced one.
    """
    module.eval()
    with torch.no_grad():
        outputs = module(_random_input(steps=40)).shape[-1]
    traced = io.BytesIO()
    torch.onnx.export(
        module,
        (_random_input(steps=40),),
        traced,
        input_names=["log_mel"],
        output_names=["output"],
        dynamic_axes={"log_mel": {1: "frames"}, "output": {1: "steps"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(traced.getvalue())
    model.graph.output[0].type.tensor_type.shape.dim[-1].dim_value = outputs
    _halve_weights(model.graph)
    for node in model.graph.node:
        node.doc_string = ""  # a stack trace, with the trainer's paths
    helper.set_model_props(model, {"licence": licence})
    onnx.save(model, path)

    probe = _random_input(steps=73)
    (output,) = open_session(path).run(None, {"log_mel": probe.numpy()})
    with torch.no_grad():
        return float(np.abs(output - module(probe).numpy()).max())


def _random_input(steps: int) -> torch.Tensor:
    return torch.randn(1, steps * FRAMES_PER_STEP, BANDS) * 10 - 60


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store large tensors as float16, behind casts that onnxruntime folds when it loads them."""
    for tensor in graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size >= SMALLEST_HALVED:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
