"""The options file: JSON that a person can read and edit."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from saltus.errors import InputError
from saltus.files import documents
from saltus.files.documents import field
from saltus.files.drafts import replacing
from saltus.files.option_trees import saved_option, step_to_json
from saltus.files.reading import FilePath
from saltus.moves.option import Option

VERSION = 3
_FIX = "Correct the file, or run discover again."


@attrs.frozen
class OptionsFile:
    domain: str
    options: Sequence[Option]
    roles: Mapping[str, Any]  # by proposer, such as "merge(group, group)"
    heat: float = 1.0  # times the fitted temperature, in the domain's own searches
    left_out: Sequence[str] = ()  # the proposers that those do better without


def write_options(path: FilePath, content: OptionsFile) -> None:
    document: dict[str, Any] = {
        "format": "saltus-options",
        "version": VERSION,
        "domain": content.domain,
        "roles": dict(content.roles),
        "options": [{"name": str(o)} | step_to_json(o) for o in content.options],
    }
    document |= {"heat": content.heat} if content.heat != 1 else {}
    document |= {"left_out": list(content.left_out)} if content.left_out else {}
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, indent=2) + "\n", "utf-8")


def read_options(path: FilePath) -> OptionsFile:
    document = documents.parse(documents.read_text(path), str(path), _FIX)
    documents.check_format(document, path, "options", VERSION)
    with documents.located(str(path), _FIX):
        domain, roles = field(document, "domain", str), field(document, "roles", dict, {})
        entries = field(document, "options", list)
        left_out = documents.names(document, "left_out") if "left_out" in document else ()
        if not 0 < (heat := field(document, "heat", float, 1.0)) < math.inf:
            raise InputError("'heat' must be a number above 0")
    options = []
    for number, entry in enumerate(entries, 1):
        with documents.located(f"{path}, option {number}", _FIX):
            options.append(saved_option(entry, document["version"]))
    return OptionsFile(domain, options, roles, heat, left_out)
