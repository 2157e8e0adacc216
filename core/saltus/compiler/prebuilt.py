"""The kernels that were compiled when the wheel was built.

They are kept as optimised LLVM bitcode, which suits any processor of the architecture. Turning
that into machine code takes a fifteenth of the time of a compilation.
"""

import functools
import hashlib
import os
import pickle
import sys
import zlib
from pathlib import Path
from typing import Any

import llvmlite
import numba
from llvmlite import binding
from numba.core import callconv, codegen, compiler, config

SHIPPED = Path(__file__).with_name("bitcode")
# The wheel's build names a folder here, which then gets every entry that the process uses.
COLLECTED = os.environ.get("SALTUS_COLLECT_BITCODE")

Payload = tuple[Any, ...]  # what numba caches of a function; its library comes first


def _without_location(_: Any, kind: Any, arguments: Any, *location: Any) -> tuple[Any, Any, None]:
    return kind, arguments, None


if COLLECTED:
    # numba writes the file of each `raise` into the code, and a build's folders are temporary.
    callconv.CPUCallConv.build_excinfo_struct = _without_location


@functools.cache
def _toolchain() -> str:
    """Name all that bitcode depends on, besides the kernels."""
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
    flags = config.BOUNDSCHECK, int(config.OPT), config.DEBUGINFO_DEFAULT, config.USING_SVML
    described = repr((versions, flags, binding.get_process_triple()))
    return hashlib.sha256(described.encode()).hexdigest()[:8]


def _file(name: str) -> str:
    return f"{name}.{_toolchain()}"


def has(name: str) -> bool:
    return (SHIPPED / _file(name)).is_file()


def load(name: str, context: Any) -> Payload | None:
    """Return an entry with machine code for this processor, if the wheel has it whole."""
    try:
        packed = (SHIPPED / _file(name)).read_bytes()
        (library, bitcode), *rest = pickle.loads(zlib.decompress(packed))
    except (OSError, zlib.error):
        return None
    if COLLECTED:
        Path(COLLECTED, _file(name)).write_bytes(packed)
    machine_code = context.codegen()._tm.emit_object(binding.parse_bitcode(bitcode))
    return ((library, "object", (machine_code, bitcode)), *rest)


def collect(name: str, result: Any) -> None:
    """Keep an entry that `CollectingCompiler` made, if it needs no more than numba's runtime."""
    # The secret for hashing strings is a symbol that only a full import of numba defines.
    if result.library.has_dynamic_globals or b"hashsecret" in result.library.bitcode:
        return
    _, *rest = result._replace(type_annotation="")._reduce()
    content = pickle.dumps(((result.library.name, result.library.bitcode), *rest))
    Path(str(COLLECTED), _file(name)).write_bytes(zlib.compress(content))


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _finalize_final_module(self) -> None:
        # Emitting machine code rewrites the module for this one processor.
        self.bitcode = self._final_module.as_bitcode()
        super()._finalize_final_module()


class CollectingCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
