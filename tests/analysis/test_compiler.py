"""Kernels are compiled once, and a damaged copy is compiled again."""

import subprocess
import sys

SCRIPT = """
import sys
import numpy as np
from peakfinder.prosody.compiling import compiled

@compiled
def scale(values, by, result):
    for row in range(values.shape[0]):
        result[row] = values[row, 1] * by

result = np.zeros(3)
scale(np.arange(6, dtype=np.int16).reshape(3, 2), 0.5, result)
print(*result, "numba" in sys.modules)
"""


def test_numba_is_needed_only_for_the_first_run_and_after_damage(tmp_path):
    script = tmp_path / "kernel.py"
    script.write_text(SCRIPT, encoding="utf-8")

    def run():
        return subprocess.check_output([sys.executable, script], text=True).strip()

    assert run() == "0.5 1.5 2.5 True"
    assert run() == "0.5 1.5 2.5 False"
    (kept,) = tmp_path.glob("__pycache__/*.npz")
    damaged = bytearray(kept.read_bytes())
    damaged[len(damaged) // 2] ^= 0xFF
    kept.write_bytes(damaged)
    assert run() == "0.5 1.5 2.5 True"
