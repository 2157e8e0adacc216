"""Opens an encoder, if the extra is there. This module imports none of its libraries."""

import functools
from typing import TYPE_CHECKING

from saltus import InputError
from saltus_parsing.encoder.source import Source

if TYPE_CHECKING:
    from saltus_parsing.encoder.pretrained import Encoder


@functools.lru_cache(1)
def open_encoder(name: str, layers: tuple[int, ...] | None = None) -> "Encoder":
    try:
        from saltus_parsing.encoder.pretrained import Encoder
    except ImportError:
        raise InputError(
            "A pretrained encoder, which --dial accurate uses, needs the extra 'encoder'. "
            "Run: pip install 'saltus[encoder]'"
        ) from None
    return Encoder(name, layers)


def same_encoder(source: Source, name: str | None) -> "Encoder":
    """Open a model's own encoder, from where it was found in training or else from `name`."""
    encoder = open_encoder(str(name or source.name), tuple(source.layers))
    if encoder.source.checksum != source.checksum:
        raise InputError(
            f"The encoder '{name or source.name}' has other weights than the one that this model "
            f"was trained over. Give --encoder a copy of '{source.name}' as it was then."
        )
    return encoder
