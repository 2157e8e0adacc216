"""Turns a file's bytes into text."""

import codecs
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from saltus.errors import InputError
from saltus.files.reading import FilePath

_given: ContextVar[str | None] = ContextVar("encoding", default=None)


@contextmanager
def using_encoding(name: str | None) -> Iterator[None]:
    """Read text files in this encoding, as `--encoding` does. With None it is detected."""
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"Unknown encoding '{name}'. Give one such as utf-8, cp1250, mac-roman or shift-jis."
        ) from None
    token = _given.set(name)
    try:
        yield
    finally:
        _given.reset(token)


def as_utf8(content: bytes, path: FilePath) -> bytes:
    """Return a text file's content in UTF-8, with no byte-order mark. `path` is for messages."""
    import chardet

    if b"\0" not in content[:9]:  # in UTF-16, DOS's end-of-file mark may be half of a character
        content = content.removesuffix(b"\x1a")
    encoding = given = _given.get()
    if not encoding:
        # It names no encoding for control characters, which text may hold all the same.
        encoding = chardet.detect(content, max_bytes=len(content) + 1)["encoding"] or "utf-8"
        if not encoding.lower().startswith(("ascii", "utf")) and _is_damaged_utf8(content):
            encoding = "utf-8"  # so that the error below gives the line
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{path}, line {line}: this is not a text file in {encoding}. Save it as UTF-8, or "
            "name its encoding with --encoding."
        ) from None
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise InputError(
            f"{path}, line {line}: there is a NUL character, so this is not a text file. "
            "Remove the character, or save the file as plain text, or CSV."
        )
    name = codecs.lookup(encoding).name
    if not given and not name.startswith(("ascii", "utf")):
        logging.getLogger("saltus").info("%s: read as %s.", path, encoding)
    utf8 = content if name in ("ascii", "utf-8") else text.encode(errors="replace")
    return utf8.removeprefix(codecs.BOM_UTF8)


def _is_damaged_utf8(content: bytes) -> bool:
    """A code page can decode any bytes, so one stray byte would garble all the other letters."""
    text = content.decode(errors="ignore")
    return len(text) - len(text.encode("ascii", "ignore")) >= len(content) - len(text.encode()) > 0
