"""Puts the report's content, style and script into one file."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.deduplication.report.content import content

SCRIPTS = (
    "charts",
    "labels",
    "corrections",
    "files",
    "storage",
    "search",
    "cards",
    "entities",
    "keys",
)


def page(outcome: Outcome, totals: dict[str, Any], texts: Sequence[str] = ()) -> str:
    """`texts` are the columns of raw text that the compared ones were parsed from."""
    html, style, *scripts = (
        files(__package__).joinpath(name).read_text("utf-8")
        for name in ("page.html", "style.css", *(f"{each}.js" for each in SCRIPTS))
    )
    script = "\n".join(scripts)
    data = json.dumps(content(outcome, totals, texts), ensure_ascii=False, separators=(",", ":"))
    return Template(html).substitute(
        style=style,
        script=script,
        # The page's policy lets this script run and no other, whatever a record holds.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Without "<", no value can close the element. A file's name may hold lone surrogates.
        data=data.replace("<", "\\u003c").encode("utf-8", "backslashreplace").decode(),
    )
