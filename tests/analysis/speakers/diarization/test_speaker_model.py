import numpy as np
import onnx
import onnx.parser
import pytest

from peakfinder.analysis.speakers.diarization import SpeakerModel
from peakfinder.analysis.speakers.diarization.voices import NETWORK
from peakfinder.errors import InputError

PEAKS = "y = ReduceMax <axes = [1], keepdims = 0> (x)"  # of each band, over time


def saved(folder, signature, body=PEAKS, **metadata):
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> model {signature} {{ {body} }}'
    )
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def filter_bank(samples, window, bands):
    """Kaldi's defaults, from its documentation, less the mean."""
    frames = np.lib.stride_tricks.sliding_window_view(samples, 400)[::160]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames = frames - 0.97 * np.column_stack([frames[:, 0], frames[:, :-1]])
    power = np.abs(np.fft.rfft(frames * window, 512)) ** 2
    mels = np.log1p(np.arange(257) * 16_000 / 512 / 700)
    edges = np.linspace(np.log1p(20 / 700), mels[-1], bands + 2)
    triangles = [np.interp(mels, edges[band : band + 3], [0, 1, 0]) for band in range(bands)]
    levels = np.log(power @ np.transpose(triangles))
    return levels - levels.mean(axis=0)


@pytest.mark.parametrize("gain", [1e-4, 1])
@pytest.mark.parametrize(
    ("name", "shape", "window"),
    [
        ("feats", "B, T, 80", np.hamming(400)),  # WeSpeaker
        ("feature", "B, T, 80", np.hanning(400) ** 0.85),  # 3D-Speaker
        ("x", "16, 200, 40", np.hanning(400) ** 0.85),
    ],
)
def test_the_model_gets_its_toolkits_filter_bank(tmp_path, name, shape, window, gain):
    path = saved(
        tmp_path, f"(float[{shape}] {name}) => (float[B, D] y)", PEAKS.replace("(x)", f"({name})")
    )
    samples = np.random.default_rng(0).normal(0, 0.1, 24_000)

    def read(spans):
        return [np.float32(gain * samples[: int(end * 16_000)]) for _, end in spans]

    found = SpeakerModel(path).embed(read, [(0, 1.5), (0, 0.1)])
    expected = [filter_bank(samples[:n], window, int(shape[-2:])).max(0) for n in (24_000, 1600)]
    np.testing.assert_allclose(found, expected, atol=0.02)


@pytest.mark.parametrize(
    ("signature", "body", "cause"),
    [
        ("(float[B, T] x) => (float[B, T] y)", "y = Identity(x)", "one input of"),
        ("(float[B, T, 80] x, int64[B] n) => (float[B, 80] y)", PEAKS, "one input of"),
        ("(int64[B, T, 80] x) => (int64[B, 80] y)", PEAKS, "one input of"),
        ("(float[B, 80, T] x) => (float[B, T] y)", PEAKS, "is not .batch, frames, bands"),
        ("(float[B, 1, T] x) => (float[B, T] y)", PEAKS, "is not .batch, frames, bands"),
        ("(float[9999, 9999, 80] x) => (float[B, 80] y)", PEAKS, "is not .batch, frames, bands"),
        ("(float[B, T, 80] x) => (float[B, T, 80] y)", "y = Identity(x)", "its output"),
        ("(float[B, T, 80] x) => (float y)", "y = ReduceMax <keepdims = 0> (x)", "its output"),
        (
            "(float[B, T, 80] x) => (float[B, 80] y)",
            "z = Log(x) y = ReduceMean <axes = [1], keepdims = 0> (z)",
            "not an embedding",
        ),
    ],
)
def test_another_kind_of_model_is_refused(tmp_path, signature, body, cause):
    with pytest.raises(InputError, match=rf"model\.onnx cannot be the speaker model: .*{cause}"):
        SpeakerModel(saved(tmp_path, signature, body))


def test_other_wrong_files_are_refused(tmp_path):
    path = saved(tmp_path, "(float[B, T, 80] x) => (float[B, 80] y)", sample_rate="8000")
    (tmp_path / "cut.onnx").write_bytes(NETWORK.read_bytes()[:5000])
    (tmp_path / "empty.onnx").touch()
    for wrong, cause in [
        (path, "another sample rate"),
        (NETWORK, "fails on a filter bank"),
        (tmp_path / "cut.onnx", "not a whole ONNX model"),
        (tmp_path / "empty.onnx", "not a whole ONNX model"),
        (tmp_path / "absent.onnx", "cannot be read"),
        (tmp_path, "cannot be read"),
    ]:
        with pytest.raises(InputError, match=cause):
            SpeakerModel(wrong)
