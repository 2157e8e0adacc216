"""The types of the fields that the Structs here have."""

from typing import Annotated, Any

from numpy.typing import NDArray

from saltus import pointer

Array = NDArray[Any]
Constant = Annotated[int, "constant"]
Int8Pointer = Annotated[Any, pointer("int8")]
Int32Pointer = Annotated[Any, pointer("int32")]
Int64Pointer = Annotated[Any, pointer("int64")]
FloatPointer = Annotated[Any, pointer("float64")]
