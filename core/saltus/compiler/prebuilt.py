"""The kernels that were compiled when the wheel was built.

Each is kept as machine code for the processor that built it, which needs only loading. It is also
kept as optimised LLVM bitcode, which suits any processor of the architecture. Turning that into
machine code takes a fifteenth of the time of a compilation.
"""

import functools
import hashlib
import os
import pickle
import shutil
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


def _short_hash(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:8]


@functools.cache
def _toolchain() -> str:
    """Name all that bitcode depends on, besides the kernels."""
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
    flags = config.BOUNDSCHECK, int(config.OPT), config.DEBUGINFO_DEFAULT, config.USING_SVML
    return _short_hash((versions, flags, binding.get_process_triple()))


def _files(name: str, target: Any) -> tuple[str, str]:
    """Name an entry's bitcode, and its machine code for the processor of `target`."""
    portable = f"{name}.{_toolchain()}"
    return portable, f"{portable}.{_short_hash(target.magic_tuple())}"


def _read(file: str, files: tuple[str, str]) -> Any:
    """Return one of an entry's files, if the wheel has it whole. A build takes over both."""
    try:
        content = pickle.loads(zlib.decompress((SHIPPED / file).read_bytes()))
    except (OSError, zlib.error):
        return None
    for each in files if COLLECTED else ():
        if (SHIPPED / each).is_file():
            shutil.copy(SHIPPED / each, str(COLLECTED))
    return content


def _outline(module: Any) -> bytes:
    """Return bitcode with a module's symbols and no code.

    An entry is only called by its address, so numba needs no more. Reading the whole would be
    much of the time that loading takes.
    """
    symbols = (*module.functions, *module.global_variables)
    lines = [f'@"{each.name}" = global i8 0' for each in symbols if _is_exported(each)]
    return bytes(binding.parse_assembly("\n".join(lines)).as_bitcode())


def _is_exported(symbol: Any) -> bool:
    hidden = binding.Linkage.private, binding.Linkage.internal, binding.Linkage.appending
    return not symbol.is_declaration and symbol.linkage not in hidden


def has(name: str, target: Any) -> bool:
    return (SHIPPED / _files(name, target)[0]).is_file()


def machine_code(name: str, target: Any) -> Payload | None:
    """Return an entry that was built for this very processor."""
    files = _files(name, target)
    payload: Payload | None = _read(files[1], files)
    return payload


def from_bitcode(name: str, target: Any) -> Payload | None:
    """Return an entry whose machine code is emitted now."""
    files = _files(name, target)
    if not (content := _read(files[0], files)):
        return None
    (library, bitcode), *rest = content
    module = binding.parse_bitcode(bitcode)
    outline = _outline(module)
    return ((library, "object", (target._tm.emit_object(module), outline)), *rest)


def collect(name: str, result: Any) -> None:
    """Keep an entry that `CollectingCompiler` made, if it needs no more than numba's runtime."""
    library = result.library
    # The secret for hashing strings is a symbol that only a full import of numba defines.
    if library.has_dynamic_globals or b"hashsecret" in library.bitcode:
        return
    (_, _, (code, _)), *rest = result._replace(type_annotation="")._reduce()
    portable = library.name, library.bitcode
    native = library.name, "object", (code, _outline(library._final_module))
    for file, head in zip(_files(name, library.codegen), (portable, native), strict=True):
        Path(str(COLLECTED), file).write_bytes(zlib.compress(pickle.dumps((head, *rest))))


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
