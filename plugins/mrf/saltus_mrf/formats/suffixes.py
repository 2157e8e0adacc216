"""What a file's name says of its format."""

import re
from pathlib import Path


def extension(path: Path) -> str:
    """Return a name's extension in lower case, looking past `.gz` and the like."""
    return Path(re.sub(r"\.(gz|xz|bz2)$", "", path.name.lower())).suffix
