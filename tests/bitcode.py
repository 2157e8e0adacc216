"""Looks inside the compiled files that a wheel ships."""

import pickle
import re
import zlib

from llvmlite import binding


def paths_in_bitcode(folder):
    """Bitcode packs its strings across bytes, so it is searched as text."""
    files, found = list(folder.iterdir()), set()
    assert files
    for file in files:
        content = zlib.decompress(file.read_bytes())
        library = pickle.loads(content)[0]
        text = content.decode("latin-1")
        if library[1] != "object":
            text += str(binding.parse_bitcode(library[1]))
        found.update(re.findall(r"/[\w /.-]+\.py\b", text))
    return found
