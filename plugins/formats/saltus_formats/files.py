"""Reads and writes the bytes of a file, packed or not."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any

from saltus import InputError, as_utf8, read_bytes, replacing

FilePath = str | os.PathLike[str]
MAX_BYTES = 2**32  # unpacked
SMALL = 2**28  # bytes that are unpacked before the whole is known to be within the limit
# By extension: how such a file starts, and how to open one.
_PACKERS: dict[str, tuple[bytes, Callable[[IO[bytes], str], Any]]] = {
    # No name or time in the gzip header: equal tables give equal bytes.
    ".gz": (rb"\x1f\x8b", lambda file, mode: gzip.GzipFile("", mode, 6, file, mtime=0)),
    ".xz": (rb"\xfd7zXZ\0", lzma.open),
    ".bz2": (rb"BZh\d(1AY|\x17rE)", bz2.open),
}
_UNREAD = {rb"\(\xb5/\xfd": "Zstandard", rb"7z\xbc\xaf": "7-Zip", rb"Rar!\x1a": "RAR"}


def read_text(path: FilePath) -> str:
    """Read a text file, packed or not. Lines end in a line feed."""
    return with_line_feeds(text_of(unpacked(Path(path)), Path(path)).decode())


def text_of(content: bytes, path: Path) -> bytes:
    """Return UTF-8, without the code fence of a text that was copied from Markdown."""
    text = as_utf8(content, path)
    fenced = re.fullmatch(rb"(?s)```\w* *([\r\n].*[\r\n])```\s*", text)
    return fenced[1] if fenced else text


def unpacked(path: Path) -> bytes:
    content = read_bytes(path)
    for name in (name for start, name in _UNREAD.items() if re.match(start, content)):
        raise InputError(f"{path}: it is packed by {name}. Unpack it, or pack it by gzip or xz.")
    opener = next((each for start, each in _PACKERS.values() if re.match(start, content)), None)
    if opener is None:
        return content
    try:
        with opener(io.BytesIO(content), "rb") as file:
            if len(whole := file.read(SMALL)) < SMALL:
                return bytes(whole)
            del whole
            while file.read(2**22):
                if file.tell() > MAX_BYTES:
                    raise InputError(f"{path}: it unpacks to over 4 GiB, the limit. Split it.")
            size = file.tell()
            file.seek(0)
            return bytes(file.read(size))
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        raise InputError(f"{path}: this packed file is damaged. Get a whole copy.") from None


def extension(path: Path) -> str:
    """Return a name's extension in lower case, looking past `.gz` and the like."""
    return (Path(path.stem) if is_packed(path) else path).suffix.lower()


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in _PACKERS


def with_line_feeds(text: str) -> str:
    """Mend line ends of any system. Files joined end to end leave byte-order marks inside."""
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: FilePath, pieces: Iterable[str | bytes]) -> None:
    """Write UTF-8, all or nothing, and packed if the name ends in `.gz`, `.xz` or `.bz2`."""
    packer = _PACKERS.get(Path(path).suffix.lower())
    with (
        replacing(path) as draft,
        draft.open("wb") as file,
        packer[1](file, "wb") if packer else file as stream,
    ):
        for piece in pieces:
            stream.write(piece.encode() if isinstance(piece, str) else piece)
