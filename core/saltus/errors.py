"""The errors that a user may meet."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message gives the file, the line, the cause and the fix."""


class PluginError(Exception):
    """A plugin failed. The message names it, and its own exception is the cause."""


class UnlistedValueError(PluginError):
    """A variable took a value that its gain table does not hold."""


def unknown(what: str, name: str, known: Iterable[str], advice: str = "") -> InputError:
    """Return the error for a name that is not among `known`, with the nearest one as a hint."""
    names = sorted(set(known))
    close = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    advice = advice or f"Choose from: {', '.join(names) or 'nothing'}."
    return InputError(f"Unknown {what} '{name}'.{hint} {advice}")
