"""Finds the machine code a place on disk. A run goes on without one."""

import contextlib
import functools
import io
import logging
import os
import stat
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numba.core import config
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from saltus.compiler import prebuilt


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Ends each file with a checksum. numba would run whatever a damaged one holds."""

    @contextlib.contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (content := io.BytesIO())
        with super()._open_for_write(path) as file:
            file.write(content.getvalue() + _checksum(content.getvalue()))

    def _load_index(self) -> Any:
        return super()._load_index() if _is_whole(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_whole(self._data_path(name)) else None


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, 1).to_bytes(4)


def _is_whole(path: str) -> bool:
    try:
        content = Path(path).read_bytes()
    except OSError:
        return False
    return content[-4:] == _checksum(content[:-4])


class _Cache(NullCache):  # type: ignore[misc]
    """Tries the wheel's machine code, then numba's cache, and then the wheel's bitcode."""

    def __init__(self, function: Any) -> None:
        self.function, self.name = function, function.__qualname__

    @functools.cached_property
    def disk(self) -> Any:
        return _disk_cache(self.function)

    def _from_disk(self, signature: Any, target: Any) -> prebuilt.Payload | None:
        key = self.disk and self.disk._index_key(signature, target)
        payload: prebuilt.Payload | None = self.disk and self.disk._cache_file.load(key)
        if not payload and (payload := prebuilt.from_bitcode(self.name, target)) and self.disk:
            with contextlib.suppress(OSError):  # little is lost, so it is worth no warning
                self.disk._impl.locator.ensure_cache_path()
                self.disk._cache_file.save(key, payload)
        return payload

    def load_overload(self, signature: Any, context: Any) -> Any:
        target = context.codegen()
        payload = prebuilt.machine_code(self.name, target) or self._from_disk(signature, target)
        if not payload:
            return None
        # Importing all of numba takes longer than loading, and the wheel's entries need none of it.
        if prebuilt.has(self.name, target):
            rtsys.initialize(context)
        else:
            context.refresh()
        return CompileResult._rebuild(context, *payload)

    def save_overload(self, signature: Any, result: Any) -> None:
        if prebuilt.COLLECTED:
            prebuilt.collect(self.name, result)
        if not self.disk:
            return _warn("no folder for it can be written")
        try:
            self.disk.save_overload(signature, result)
        except OSError as error:
            _warn(error.strerror)


def use_cache(dispatcher: Any) -> None:
    """Have a function load its code if it can, and save what it compiles."""
    dispatcher._cache = _Cache(dispatcher.py_func)


def _disk_cache(function: Any) -> Any:
    """numba tries NUMBA_CACHE_DIR, the package's own folder, and then the user's cache folder."""
    try:
        disk = FunctionCache(function)
    except RuntimeError:
        if (folder := _temporary_folder()) in (None, config.CACHE_DIR):
            return None
        config.CACHE_DIR = folder
        return _disk_cache(function)
    disk._cache_file.__class__ = _CheckedFiles
    return disk


def _temporary_folder() -> str | None:
    """The cache is code that we will run, so nobody else may be able to write to it."""
    try:
        folder = Path(tempfile.gettempdir(), f"saltus-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except (OSError, AttributeError):  # Windows has no getuid
        return None
    is_ours = stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid()
    return str(folder) if is_ours and not found.st_mode & 0o022 else None


@functools.cache
def _warn(cause: str | None) -> None:
    logging.getLogger("saltus").warning(
        "Compiled kernels cannot be cached (%s), so the next run will compile them again. "
        "Set NUMBA_CACHE_DIR to a folder with room.",
        cause,
    )
