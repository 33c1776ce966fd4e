import numpy as np
import onnx
import onnx.parser
import pytest
from onnx import numpy_helper

from peakfinder.analysis.network import CHUNK_STEPS, open_session, run_network

# Each step's output is the mean of its own five frames and those of one step on each side.
MOVING_MEAN = """
<ir_version: 8, opset_import: ["": 17]>
mean (float[1, frames, 64] x) => (float[1, steps, 64] y) {
    bands = Transpose <perm = [0, 2, 1]> (x)
    means = AveragePool <kernel_shape = [15], strides = [5], pads = [5, 5]> (bands)
    y = Transpose <perm = [0, 2, 1]> (means)
}"""


@pytest.mark.parametrize("frames", [0, 1, 7, 5 * CHUNK_STEPS, 11 * CHUNK_STEPS + 3])
def test_chunks_join_without_a_seam(tmp_path, frames):
    onnx.save(onnx.parser.parse_model(MOVING_MEAN), tmp_path / "mean.onnx")
    log_mel = np.random.default_rng(0).normal(-60, 10, (frames, 64)).astype(np.float16)
    outputs = run_network(tmp_path / "mean.onnx", log_mel, context_steps=1)
    assert outputs.shape == (np.ceil(frames / 5), 64)
    for step, output in enumerate(outputs):
        around = np.arange(5 * step - 5, 5 * step + 10) % (2 * frames)
        mirrored = np.minimum(around, 2 * frames - 1 - around)
        np.testing.assert_allclose(output, log_mel[mirrored].mean(0, float), atol=1e-3)


@pytest.mark.parametrize(
    "location", ["private.bin", "{folder}/private.bin", "../..{folder}/private.bin"]
)
@pytest.mark.parametrize("as_constant", [False, True])
def test_a_model_cannot_read_another_file(tmp_path, monkeypatch, location, as_constant):
    monkeypatch.chdir(tmp_path)
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]> add (float[64] x) => (float[64] y) {y = Add(x, w)}'
    )
    weights = numpy_helper.from_array(np.ones(64, np.float32), "w")
    (tmp_path / "private.bin").write_bytes(weights.raw_data)
    onnx.external_data_helper.set_external_data(weights, location.format(folder=tmp_path))
    weights.ClearField("raw_data")
    if as_constant:
        model.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["w"], value=weights))
    else:
        model.graph.initializer.append(weights)
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(Exception, match=r"(?i)external data"):
        open_session(tmp_path / "model.onnx")
