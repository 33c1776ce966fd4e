"""Compiling the kernels with numba once, and running them without it from then on.

Importing numba and loading from its own cache takes as long as measuring half an hour of audio. So
we keep each kernel's machine code, and link it with llvmlite, numba's back end, which loads in a
tenth of that time. A kernel takes C-contiguous arrays and numbers, and neither allocates nor
raises. Its constants must be defined in its own file, whose hash is part of the cache key.
"""

import ctypes
import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from peakfinder.errors import InputError
from peakfinder.io.files import cache_folder, content_hash
from peakfinder.io.notes import logger
from peakfinder.io.output import replacing

Kernel = Callable[..., None]
Signature = tuple[tuple[str, int], ...]  # each argument's dtype and dimensions

_CACHE_VERSION = 2  # of a cache file; raise it when the layout or the calling convention changes
_ENTRY_POINT = "kernel"
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_lock = threading.Lock()  # LLVM's global context is not thread-safe


def compiled(function: Kernel) -> Kernel:
    """Run `function` as machine code, without the GIL."""
    linked: dict[Signature, Kernel] = {}

    @wraps(function)
    def call(*arguments: np.ndarray | float) -> None:
        types, values = [], []
        for each in arguments:
            if isinstance(each, np.ndarray):
                assert each.flags.c_contiguous
                types.append((each.dtype.str, each.ndim))
                values += [each.ctypes.data, *each.shape]
            else:
                types.append(("i8" if isinstance(each, int) else "f8", 0))
                values.append(each)
        signature = tuple(types)
        with _lock:
            if signature not in linked:
                linked[signature] = _link(_object_code(function, signature), signature)
        linked[signature](*values)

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


def _object_code(function: Kernel, signature: Signature) -> bytes:
    """The kernel's object file, from the cache or else compiled now.

    Wrong code would crash the process, so a cache file starts with a checksum of key and code.
    """
    source = Path(function.__code__.co_filename)
    versions = _CACHE_VERSION, llvmlite.__version__, content_hash(source)
    key = repr((versions, function.__name__, signature, _processor())).encode()
    name = f"{hashlib.sha256(key).hexdigest()[:32]}.kernel"
    for folder in _cache_folders(source):
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            code = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] == hashlib.sha256(key + code).digest():
                return code
    code = _compile(function, signature)
    # Only trying tells whether a folder can be written: on Windows, os.access says that all can.
    for folder in _cache_folders(source):
        with suppress(OSError, InputError):
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
            with replacing(folder / name) as draft:
                draft.write_bytes(hashlib.sha256(key + code).digest() + code)
            break
    return code


def _cache_folders(source: Path) -> Iterator[Path]:
    """Beside the source, like Python's own compiled files, and then in the user's cache."""
    yield source.with_name("__pycache__")
    yield cache_folder("kernels")


def _link(code: bytes, signature: Signature) -> Kernel:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(_ENTRY_POINT)
    engine.detach()  # the code must outlive this function
    types: list[Any] = []
    for dtype, ndim in signature:
        number = ctypes.c_int64 if dtype == "i8" else ctypes.c_double
        types += [ctypes.c_void_p, *[ctypes.c_int64] * ndim] if ndim else [number]
    return ctypes.CFUNCTYPE(None, *types)(address)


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
    module.get_function(native.native_name).name = _ENTRY_POINT
    for each in (*module.functions, *module.global_variables):
        if not (each.is_declaration or each.name == _ENTRY_POINT or each.name.startswith("llvm.")):
            each.linkage = "internal"
    # With all else internal, what is left of numba's run time is unused, and is dropped.
    tuning = llvm.create_pipeline_tuning_options(speed_level=1)
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    needed = [f.name for f in module.functions if f.is_declaration and "llvm." not in f.name]
    if needed:
        raise RuntimeError(f"{function.__name__} cannot be linked without numba: it needs {needed}")
    return machine.emit_object(module)
