"""Running a network over a log-mel spectrogram, a chunk at a time, with onnxruntime.

A network maps (1, frames, bands) in dB to (1, steps, outputs), five frames to a step.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from peakfinder.io.parallel import cores
from peakfinder.io.telemetry import disable_onnxruntime_telemetry

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

MEL_FRAMES_PER_STEP = 5
CHUNK_STEPS = 400  # set by hand: the overlap costs little, and a layer's output stays in the cache
_ONLY_FATAL = 4  # onnxruntime's log level; it would print the errors that it also raises


def open_session(path: Path) -> "InferenceSession":
    """Load an ONNX file to run on one thread, so that results do not depend on the cores.

    A model can name other files as its weights. They are sought in an empty folder, and so
    never read.
    """
    disable_onnxruntime_telemetry()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ONLY_FATAL
    with TemporaryDirectory() as empty:
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", empty
        )
        return onnxruntime.InferenceSession(
            path.read_bytes(), options, providers=["CPUExecutionProvider"], enable_fallback=False
        )


def run_network(
    path: Path, log_mel: np.ndarray, *, context_steps: int, dtype: DTypeLike = np.float32
) -> np.ndarray:
    """Return the outputs of the network in `path`, a row for each step that has a frame.

    `context_steps` is how far the network looks to each side. Every chunk gets that much of its
    neighbours, and the recording is mirrored at its ends.
    """
    session = open_session(path)
    (input_name,) = (each.name for each in session.get_inputs())
    steps = -(-len(log_mel) // MEL_FRAMES_PER_STEP)
    outputs = np.empty((steps, session.get_outputs()[0].shape[-1]), dtype)

    def run_chunk(first: int) -> None:
        last = min(first + CHUNK_STEPS, steps)
        start = (first - context_steps) * MEL_FRAMES_PER_STEP
        stop = (last + context_steps) * MEL_FRAMES_PER_STEP
        mirrored = max(-start, 0), max(stop - len(log_mel), 0)
        frames = np.pad(log_mel[max(start, 0) : stop], (mirrored, (0, 0)), "symmetric")
        (output,) = session.run(None, {input_name: frames[None].astype(np.float32)})
        outputs[first:last] = output[0, context_steps : context_steps + last - first]

    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(run_chunk, range(0, steps, CHUNK_STEPS)))
    return outputs
