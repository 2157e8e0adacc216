"""Tells the cells that say nothing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Bare "Na" and "Nan" are names, so those two count only as software spells them.
_PLACEHOLDER = (
    r"^[\s\p{Z}]*(?:[-\x{2010}-\x{2015}?._]*|NA|NaN|nan|NAN|NaT|\\N|[<(\[]?(?i:"
    r"null|none|nil|#?n/a|n\.a\.?|<na>|unknown|missing|undefined|not available"
    r"|not applicable|#(?:value!|ref!|null!|div/0!|name\?|num!))[>)\]]?|\((?i:blank|empty)\))"
    r"[\s\p{Z}]*$"
)


def is_blank(array: Any) -> NDArray[np.bool_]:
    """Say which cells are empty, or hold a placeholder such as NULL, N/A, NaN, none or "-"."""
    import pyarrow.compute as pc

    from saltus_formats.tables import cells

    found = pc.match_substring_regex(cells.text(cells.from_values(array)), _PLACEHOLDER)
    return np.asarray(cells.flags(found))
