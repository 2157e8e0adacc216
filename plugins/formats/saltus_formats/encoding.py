"""Turns a file's bytes into text, however it was saved, and back."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from saltus import InputError, read_bytes

FilePath = str | os.PathLike[str]
MAX_BYTES = 2**32  # unpacked
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}|(?:[\x81-\x9f][\x40-\xff]){3}")  # or Shift JIS
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_text(path: FilePath) -> str:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252, gzipped or not. Lines end in a line feed."""
    return with_line_feeds(as_utf8(unpacked(Path(path)), Path(path)).decode())


def unpacked(path: Path) -> bytes:
    return _unpack(path, read_bytes(path))


def as_utf8(content: bytes, path: Path) -> bytes:
    """Return a file's text as UTF-8, with no byte-order mark."""
    if content.isascii() and b"\0" not in content:
        return content.removesuffix(b"\x1a")
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), "utf-8")
    head = content[:200]
    if encoding == "utf-8" and head.count(0) > len(head) // 4:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        text = content.decode(encoding)
        if encoding == "utf-8" and b"\0" not in content:
            return content.removesuffix(b"\x1a")
    except UnicodeDecodeError as error:
        text = _western(content) if encoding == "utf-8" else ""
        if not text and b"\0" not in content:
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{path}, line {line}: cannot tell this text's encoding. Save it as UTF-8."
            ) from None
    if 0 < text.count("\0") <= len(text) // 20:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path}, line {line}: there is a NUL character, so this is not a text file. "
            "Remove the character, or save the file as plain text, or CSV."
        )
    if "\0" in text or (not text and b"\0" in content):
        raise InputError(f"{path}: this is not a text file. Save it as plain text, or CSV.")
    return text.removesuffix("\x1a").encode()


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


def _western(content: bytes) -> str:
    """Return the text if it looks like Windows-1252: lone accents, and no UTF-8 among them."""
    has_utf8 = re.search(rb"[\xc3-\xc5][\x80-\xbf]|\xe2\x80", content)
    other_script = len(_OTHER_SCRIPT.findall(content)) > len(content) // 200
    try:
        return "" if has_utf8 or other_script else content.decode("cp1252")
    except UnicodeDecodeError:
        return ""


def _unpack(path: Path, content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    whole = bytearray()
    try:
        with gzip.open(io.BytesIO(content)) as file:
            while chunk := file.read(2**24):
                whole += chunk
                if len(whole) > MAX_BYTES:
                    raise InputError(f"{path}: it unpacks to over 4 GiB, the limit. Split it.")
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path}: this gzip file is damaged. Get a whole copy.") from None
    return bytes(whole)
