"""Reads and writes the bytes of a file, packed or not."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from saltus import InputError, as_utf8, read_bytes

FilePath = str | os.PathLike[str]
MAX_BYTES = 2**32  # unpacked
SMALL = 2**28  # bytes that are unpacked before the whole is known to be within the limit


def read_text(path: FilePath) -> str:
    """Read a text file, gzipped or not. Lines end in a line feed."""
    return with_line_feeds(text_of(unpacked(Path(path)), Path(path)).decode())


def text_of(content: bytes, path: Path) -> bytes:
    """Return UTF-8, without the code fence of a text that was copied from Markdown."""
    text = as_utf8(content, path)
    fenced = re.fullmatch(rb"(?s)```\w* *([\r\n].*[\r\n])```\s*", text)
    return fenced[1] if fenced else text


def unpacked(path: Path) -> bytes:
    content = read_bytes(path)
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        with gzip.open(io.BytesIO(content)) as file:
            if len(whole := file.read(SMALL)) < SMALL:
                return whole
            del whole
            while file.read(2**22):
                if file.tell() > MAX_BYTES:
                    raise InputError(f"{path}: it unpacks to over 4 GiB, the limit. Split it.")
            size = file.tell()
            file.seek(0)
            return file.read(size)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path}: this gzip file is damaged. Get a whole copy.") from None


def extension(path: Path) -> str:
    """Return a name's extension in lower case, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def with_line_feeds(text: str) -> str:
    """Mend line ends of any system. Files joined end to end leave byte-order marks inside."""
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def write_pieces(path: Path, pieces: Iterable[bytes], packed: bool) -> None:
    # No name or time in the gzip header: equal tables give equal bytes.
    with (
        path.open("wb") as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else file as stream,
    ):
        for piece in pieces:
            stream.write(piece)
