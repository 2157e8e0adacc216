"""Reads the JSON in our files, with errors that say what is wrong and where."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from saltus.errors import InputError
from saltus.files.reading import FilePath, read_bytes

_REQUIRED: Any = object()
_WORDS = {str: "text", list: "a list", dict: "an object", bool: "true or false", float: "a number"}


@contextmanager
def located(place: str, fix: str = "") -> Iterator[None]:
    """Prefix the InputErrors of a block with where they happened, and add a fix."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {str(error).rstrip('.')}. {fix}".rstrip()) from None


def read_text(path: FilePath) -> str:
    """Return a file's text, in any of the encodings that JSON may have."""
    content = read_bytes(path)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from None


def parse(text: str | bytes, place: str, fix: str, line: int = 0) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{place}, line {line or error.lineno}: this is not JSON ({error.msg}). {fix}"
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{place}: this is not JSON that saltus can read. {fix}") from None


def field(document: Any, key: str, kind: type, default: Any = _REQUIRED) -> Any:
    if not isinstance(document, dict):
        raise InputError(f"expected an object with '{key}'")
    if key not in document:
        if default is _REQUIRED:
            raise InputError(f"'{key}' is missing")
        return default
    value = document[key]
    if type(value) is not kind and not (kind is float and type(value) is int):
        raise InputError(f"'{key}' must be {_WORDS[kind]}")
    return value


def names(document: Any, key: str) -> tuple[str, ...]:
    values = field(document, key, list)
    if not all(isinstance(value, str) for value in values):
        raise InputError(f"'{key}' must be a list of names")
    return tuple(values)


def check_format(document: Any, path: object, what: str, newest: int) -> None:
    if not isinstance(document, dict) or document.get("format") != f"saltus-{what}":
        raise InputError(f"{path}: this is not a saltus {what} file. Check the path.")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{path}: its format version is missing or damaged. Make the file again.")
    if version > newest:
        raise InputError(
            f"{path}: it has format version {version}, and this saltus reads up to {newest}. "
            "Upgrade saltus."
        )
