"""Compiling the kernels with numba once, and running them without it from then on.

Importing numba and loading from its own cache takes as long as measuring half an hour of audio. So
we keep each kernel's machine code, and link it with llvmlite, numba's back end, which loads in a
tenth of that time. A kernel takes C-contiguous arrays and numbers, and allocates nothing.
"""

import ctypes
import os
import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from peakfinder.io.cache import cached
from peakfinder.io.files import cache_folder, content_hash
from peakfinder.io.notes import logger

Kernel = Callable[..., None]
Signature = tuple[tuple[str, int], ...]  # each argument's dtype and dimensions

_ENTRY = "kernel"
_lock = threading.Lock()  # LLVM's global context is not thread-safe
_linked: dict[tuple[Kernel, Signature], Kernel] = {}


def compiled(function: Kernel) -> Kernel:
    """Run `function` as machine code, without the GIL."""

    @wraps(function)
    def call(*arguments: np.ndarray | float) -> None:
        signature, values = [], []
        for each in arguments:
            if isinstance(each, np.ndarray):
                assert each.flags.c_contiguous
                signature.append((each.dtype.str, each.ndim))
                values += [each.ctypes.data, *each.shape]
            else:
                signature.append(("i8" if isinstance(each, int) else "f8", 0))
                values.append(each)
        key = function, tuple(signature)
        with _lock:
            if key not in _linked:
                _linked[key] = _link(*key)
        _linked[key](*values)

    return call


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _machine() -> Any:
    triple, cpu, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(cpu, features, opt=3, jit=True)


def _link(function: Kernel, signature: Signature) -> Kernel:
    source = Path(function.__code__.co_filename)
    # Like Python's own compiled files, these stay beside their source where they can.
    folder = source.with_name("__pycache__")
    if not os.access(source.parent, os.W_OK):
        folder = cache_folder("kernels")
    key = content_hash(source), function.__name__, signature, _processor(), llvmlite.__version__
    code = cached(folder, key, lambda: {"code": np.frombuffer(_compile(function, signature), "u1")})
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code["code"].tobytes()))
    engine.finalize_object()
    address = engine.get_function_address(_ENTRY)
    engine.detach()  # the code must outlive this function
    types: list[Any] = []
    for dtype, ndim in signature:
        types += [ctypes.c_void_p, *[ctypes.c_int64] * ndim] if ndim else [_number(dtype)]
    return ctypes.CFUNCTYPE(None, *types)(address)


def _number(dtype: str) -> Any:
    return ctypes.c_int64 if dtype == "i8" else ctypes.c_double


def _compile(function: Kernel, signature: Signature) -> bytes:
    """An object file whose one function takes each array as a pointer and its shape."""
    logger.info(f"Compiling for this processor, once only: {function.__name__}")
    import numba

    types, parameters, arguments = [], [], []
    for index, (dtype, ndim) in enumerate(signature):
        name, kind = f"x{index}", numba.from_dtype(np.dtype(dtype))
        shape = [f"{name}_{axis}" for axis in range(ndim)]
        types += [numba.types.CPointer(kind), *[numba.int64] * ndim] if ndim else [kind]
        parameters += [name, *shape]
        arguments.append(f"carray({name}, ({', '.join(shape)},))" if ndim else name)
    scope = {"carray": numba.carray, "kernel": numba.njit(function, inline="always")}
    entry = eval(f"lambda {', '.join(parameters)}: kernel({', '.join(arguments)})", scope)
    native = numba.cfunc(numba.void(*types), fastmath=True, error_model="numpy")(entry)

    module, machine = llvm.parse_assembly(native.inspect_llvm()), _machine()
    module.get_function(native.native_name).name = _ENTRY
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != _ENTRY and not each.name.startswith("llvm."):
            each.linkage = "internal"
    # With all else internal, what is left of numba's run time is unused, and is dropped.
    tuning = llvm.create_pipeline_tuning_options(speed_level=1)
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    needed = [f.name for f in module.functions if f.is_declaration and "llvm." not in f.name]
    if needed:
        raise RuntimeError(f"{function.__name__} cannot be linked without numba: it needs {needed}")
    return machine.emit_object(module)
