"""The types of the structs' arrays. Their indices are not checked."""

from typing import Annotated, Any

from saltus import pointer

Bytes = Annotated[Any, pointer("int8")]
Ints = Annotated[Any, pointer("int32")]
Longs = Annotated[Any, pointer("int64")]
Floats = Annotated[Any, pointer("float64")]
