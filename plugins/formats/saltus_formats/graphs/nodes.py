"""Numbers the nodes that the edges name."""

import logging
import re
import unicodedata
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from saltus import InputError
from saltus_formats.graphs.lines import Ints
from saltus_formats.graphs.weights import Place
from saltus_formats.tables.cells import flags
from saltus_formats.tables.table import Table

# How pandas, R and spreadsheets spell a whole number, if not by its digits alone.
_WHOLE = r"^-?(\d+[.,]0{1,2}|[1-9]\d{0,2}([%s \xa0]\d{3})+([.,]00?)?|\d(\.\d+)?e\+\d\d)$"


def encoded(sources: list[Any], targets: list[Any], place: Place) -> tuple[Any, Ints]:
    """Return the names in order of first appearance, and the pairs. Empties both lists."""
    if not sum(map(len, sources)):
        return pa.array([], pa.string()), np.empty((0, 2), np.int32)
    coded = pa.chunked_array([*sources, *targets]).dictionary_encode(null_encoding="encode")
    sources.clear()
    targets.clear()
    names = coded.chunk(0).dictionary
    pairs = np.concatenate([each.indices.to_numpy() for each in coded.chunks]).reshape(2, -1).T
    del coded
    first_seen = np.full(len(names), pairs.size, np.int32)
    for side in (0, 1):
        np.minimum.at(first_seen, pairs[:, side], np.arange(side, pairs.size, 2, dtype=np.int32))
    order = np.argsort(first_seen)
    names = names.take(order)
    blank = flags(pc.is_null(names, nan_is_null=True))
    if names.type in (pa.string(), pa.large_string()):
        blank = blank | flags(pc.equal(names.fill_null(""), ""))
    if blank.any():
        raise InputError(
            f"{place(int(first_seen[order[blank.argmax()]]) // 2)}: the source or the target is "
            "blank. Give each row two names, and start a comment with '#'."
        )
    pa.default_memory_pool().release_unused()
    return names, np.argsort(order).astype(np.int32)[pairs]


def respelt(names: Any, pairs: Ints, table: Table) -> tuple[list[str], Ints]:
    """Make one node of a name's spellings. Names that differ in case are two, as ids may be."""
    thousands = "." if table._has_semicolons else ","
    padded = {e for each in table._formats.values() for e in each if re.fullmatch(r"0\d+", e)}
    is_odd = flags(pc.match_substring_regex(names, _WHOLE % thousands))
    is_numeric = pc.all(pc.match_substring_regex(names, r"^-?\d+$").filter(~is_odd), min_count=0)
    listed: list[str] = names.to_pylist()
    for at in np.flatnonzero(is_odd) if is_numeric.as_py() else ():
        whole = re.sub(rf"[.,]00?$|[{thousands} \xa0](?=\d{{3}}\b)", "", listed[at])
        listed[at] = str(int(Decimal(whole)))
    if not is_numeric.as_py() and len((lower := pc.utf8_lower(names)).unique()) < len(names):
        codes = lower.dictionary_encode().indices.to_numpy()
        one, other = names.filter(codes == np.bincount(codes).argmax())[:2].to_pylist()
        logging.getLogger("saltus").warning(
            "%s: %.40r and %.40r are two nodes. If they are one, spell them alike.",
            table.name,
            one,
            other,
        )
    if not (is_odd.any() or padded or pc.string_is_ascii(names).false_count):
        return listed, pairs
    keys = [
        str(int(each))
        if each in padded
        else unicodedata.normalize("NFC", each).replace("\xa0", " ")
        for each in listed
    ]
    _, first, node = np.unique(pa.array(keys).dictionary_encode().indices, True, True)
    return [listed[at] for at in first], node.astype(np.int32)[pairs]
