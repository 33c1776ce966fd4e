"""A kernel is compiled once, and again only if its cache file is not what was written."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest

from peakfinder.analysis import compiler

KERNELS = """
from peakfinder.analysis.compiler import compiled

@compiled
def scale(values, by, result):
    for row in range(values.shape[0]):
        result[row] = values[row, 1] * by
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("PEAKFINDER_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "kernels.py"
    path.write_text(KERNELS, encoding="utf-8")
    return path


@pytest.fixture
def compiles(source, monkeypatch):
    """Import and run the kernel afresh, and return whether that compiled it."""
    calls, compile_kernel = [], compiler._compile
    monkeypatch.setattr(compiler, "_compile", lambda *a: calls.append(a) or compile_kernel(*a))

    def run(dtype=np.int16):
        spec = importlib.util.spec_from_file_location("kernels", source)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        result, before = np.zeros(3), len(calls)
        module.scale(np.arange(6, dtype=dtype).reshape(3, 2), 0.5, result)
        assert result.tolist() == [0.5, 1.5, 2.5]
        return len(calls) > before

    return run


def test_a_later_process_does_not_import_numba(source, compiles):
    assert compiles()
    script = (
        f"import runpy, sys, numpy as np; scale = runpy.run_path({str(source)!r})['scale']; "
        "result = np.zeros(1); scale(np.ones((1, 2), np.int16), 0.5, result); "
        "print(*result, 'numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"0.5", b"False"]


@pytest.mark.parametrize("fault", ["another kernel's", "a flipped byte", "cut short", "empty"])
def test_a_wrong_cache_file_is_replaced(source, compiles, fault):
    compiles()
    (kept,) = source.parent.glob("__pycache__/*.kernel")
    content = kept.read_bytes()
    if fault == "another kernel's":
        compiles(np.float32)
        (other,) = set(source.parent.glob("__pycache__/*.kernel")) - {kept}
        kept.write_bytes(other.read_bytes())
    elif fault == "a flipped byte":
        kept.write_bytes(content[:200] + bytes([content[200] ^ 0xFF]) + content[201:])
    else:
        kept.write_bytes(content[:200] if fault == "cut short" else b"")
    assert (compiles(), compiles()) == (True, False)


def test_an_edited_kernel_is_compiled_again(source, compiles):
    compiles()
    source.write_text(KERNELS.replace("* by", "* by * 1.0"), encoding="utf-8")
    assert compiles()


def test_an_install_that_only_seems_writable_compiles_once(source, compiles):
    source.with_name("__pycache__").touch()  # blocks even root, while os.access allows the folder
    assert (compiles(), compiles()) == (True, False)
    assert len(list(source.parent.glob("cache/peakfinder/kernels/*.kernel"))) == 1


def test_with_nowhere_to_write_a_kernel_still_runs(source, compiles):
    source.with_name("__pycache__").touch()
    source.with_name("cache").touch()
    assert (compiles(), compiles()) == (True, True)
