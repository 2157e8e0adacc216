"""Says why a plugin's function failed to compile or to run, in its author's terms."""

import inspect
import linecache
import re
import traceback
from collections.abc import Callable, Sequence
from numbers import Integral
from types import FunctionType
from typing import Any

from saltus.tracebacks import authors_frames, authors_line

DATA = "a kernel's data must be a NamedTuple, an array or a number, and no dict or other class."
_ONE_INDEX = (
    "an index of Variables or a cache is one whole number, and no slice, array or float. "
    "Loop over a range, or convert with int()"
)
_WHOLE = "a variable or an IntCache takes integers only, so convert with int()"
RETURNS = "it must return a number, a bool or nothing"
_NO_ARRAY = "{} is not an array. Loop over `range(len(...))`, and read one item at a time"
# The first pattern that numba's report has gives the cause, with the pattern's groups filled in.
_CAUSES = {
    r">>> _as_float\(": RETURNS,
    r"value \| 0": _WHOLE,
    r">>> (?:\w*[gs]etitem|_cell|_check)\((?:Variables|\w+Cache), (?!u?int|Lit|bool)": _ONE_INDEX,
    r">>> [gs]etitem\(\w+\*, float": _ONE_INDEX,
    r">>> [gs]etitem\(\w* ?array\([^)]*\), [^>\n]*float": "an index must be whole. Use // or int()",
    r">>> (\w+)\([^>]*(missing a required argument: '\w+'|too many positional arguments)": (
        "its call of {} has the wrong arguments ({})"
    ),
    r"Untyped global name '(\w+)'[^\n]*'function'": "it calls {}. Give that @saltus.kernel too",
    r"(?:variable '(?=\w+' in globals)|Untyped global name ')(\w+)": (
        "it cannot read the global {}. Make that a number, a tuple or a numpy array"
    ),
    r"NameError: (name '\w+' is not defined)": "{}. Check its spelling, or import it",
    r"Unknown attribute 'instance' of": DATA,
    r"Unknown attribute '(values|assign)' of type (Variables|Partition|Lists)": (
        "{}() is for plain Python. In a kernel, take the items of {} one at a time"
    ),
    r"Unknown attribute '(\w+)' of type Module\(<module 'numpy.random'": (
        "it cannot use {}. Draw with world.randint(n) or world.random()"
    ),
    r"Unknown attribute '(\w+)' of type (\w+)": (
        "a kernel sees no '{}' in {}. Check the name. Fields that hold strings, lists or dicts "
        "are hidden from kernels, so keep numbers in numpy arrays"
    ),
    r"(?:getiter with parameters |>>> (?:sum|min|max|amin|amax|mean|a?s?array)\b)\((Variables)": (
        _NO_ARRAY
    ),
}
_NOISE = re.compile(
    r"Failed in|During:|Pass |raised from|There are \d|- Of which|(Operator )?Overload "
    r"|With argument|No match|Rejected as|Intrinsic |\^|def |None$|- Resolution|\* "
)


def wrong_parameters(function: Callable[..., Any], arguments: Sequence[Any]) -> str:
    """Say so if a function cannot be called with these arguments at all."""
    if not isinstance(function, FunctionType):
        return "" if callable(function) else f"it needs a function in place of {function!r:.40}"
    try:
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
    except TypeError:
        code, kinds = function.__code__, ", ".join(type(each).__name__ for each in arguments)
        return (
            f"{code.co_name} ({code.co_filename}, line {code.co_firstlineno}) is called with "
            f"{len(arguments)} arguments: {kinds}. Give it a parameter for each."
        )
    return ""


def why_it_raised(error: BaseException) -> str:
    """Return an exception's name and text, and the line of the plugin that it came through."""
    cause = str(error)
    for frame, _ in traceback.walk_tb(error.__traceback__):
        module, method = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if module.startswith("saltus.state.") and method in ("__getitem__", "__setitem__"):
            if not isinstance(frame.f_locals.get("index", 0), Integral):
                cause = _ONE_INDEX
            elif "for |:" in cause or "bitwise_or" in cause:
                cause = _WHOLE
    if cause.endswith("object is not callable") and not authors_frames(error):
        cause += ". Give a function in its place, such as `lambda instance: instance.edges`"
    return f"{type(error).__name__}: {cause}{authors_line(error)}"


def why_not_compiled(error: Exception, function: FunctionType, kernels: set[FunctionType]) -> str:
    """Boil numba's report down to the innermost kernel, its line and the cause."""
    report = re.sub(r"\x1b\[[0-9;]*m|#[0-9a-f]{12}", "", str(error))
    culprit, line = function, function.__code__.co_firstlineno
    for path, number in re.findall(r'File "([^"]+)", line (\d+)', report):
        holders = [each for each in kernels if _holds(each, path, int(number))]
        if holders:
            culprit, line = max(holders, key=lambda f: f.__code__.co_firstlineno), int(number)
            break
    path = culprit.__code__.co_filename
    source = linecache.getline(path, line).strip()
    if (cause := _cause(report)) == DATA:  # the kernel that met it is one of the core's
        return DATA
    quoted = f"\n    {source}" if source and not source.startswith("@") else ""
    return f"cannot compile {culprit.__name__} ({path}, line {line}): {cause}.{quoted}"


def _cause(report: str) -> str:
    for pattern, cause in _CAUSES.items():
        if found := re.search(pattern, report):
            return cause.format(*found.groups())
    lines = [each.strip() for each in report.partition('File "')[0].splitlines()]
    causes = [each for each in lines if each and not _NOISE.match(each)] or ["numba refuses it"]
    cause = causes[-1].replace(">>> ", "a kernel cannot do ").rstrip(".")
    return f"{cause}. Use numbers, arrays and other kernels only, or remove @kernel"


def _holds(function: FunctionType, path: str, line: int) -> bool:
    code = function.__code__
    same_file = code.co_filename.endswith(path.replace("../", "").removeprefix("./"))
    return same_file and any(number == line for _, _, number in code.co_lines())
