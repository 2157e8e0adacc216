"""The options that a search uses: its model's, a list, or those of a file."""

import logging
import os
from collections.abc import Sequence
from typing import Any

import attrs

from saltus.errors import InputError
from saltus.files.documents import located
from saltus.files.model import Model
from saltus.files.options_file import OptionsFile, read_options
from saltus.files.reading import FilePath
from saltus.hooks.registry import find
from saltus.hooks.roles import rebuild
from saltus.moves.mapping import Mapping
from saltus.moves.option import Option, mappings_in
from saltus.parts.domain import Domain
from saltus.search.settings import SearchSettings
from saltus.tracebacks import concise


@concise
def load_options(path: FilePath, domain: str) -> list[Option]:
    """Read options for a domain. Another domain's are rebuilt by role.

    Those that cannot be rebuilt are logged with the reason. It is an error if none can.
    """
    return _rebuilt(read_options(path), path, domain)


def _rebuilt(content: OptionsFile, path: FilePath, domain: str) -> list[Option]:
    target = find(Domain, domain)
    # A domain that is joined several times gets the options for each time.
    copies = [each.name for each in target._joins if each._installed_name == content.domain]
    sources = [attrs.evolve(content, domain=each) for each in copies] or [content]
    options, reasons = list[Option](), []
    for number, option in enumerate(content.options, 1):
        try:
            with located(f"{path}, option {number}"):
                options += [rebuild(option, each, target) for each in sources]
        except InputError as error:
            if content.domain == domain:
                raise
            reasons.append(str(error))
    if reasons and not options:
        heading = f"{path}: no option of {content.domain} can be rebuilt for {domain}."
        raise InputError(
            "\n".join([f"{heading} Run `saltus {domain} discover` instead.", *reasons])
        )
    for reason in reasons:
        logging.getLogger("saltus").warning("Left out: %s", reason)
    return list(dict.fromkeys(options))


def settings_in_file(search: SearchSettings, model: Model) -> dict[str, Any]:
    """Return what a search's options file gives it, if it names one.

    That is the options and, in the file's own domain, the heat and the proposers that the caller
    has not set.
    """
    if not isinstance(search.options, str | os.PathLike) or search.options == "none":
        return {}
    content = read_options(search.options)
    advice: dict[str, Any] = {"options": tuple(_rebuilt(content, search.options, model.domain))}
    if content.domain == model.domain and search.heat is None and content.heat != 1:
        advice["heat"] = content.heat
    if content.domain == model.domain and search.proposers is None and content.left_out:
        advice["proposers"] = [each for each in model.proposers if each not in content.left_out]
    return advice


def chosen_options(
    search: SearchSettings, default: Sequence[Option], domain: str
) -> tuple[Option, ...]:
    """Return a search's options, less those that need a mapping which it may not use."""
    given = search.options
    if isinstance(given, str | os.PathLike):
        given = () if given == "none" else load_options(given, domain)
    options = tuple(default if given is None else given)
    if search.mappings is None:
        return options
    allowed = {find(Mapping, name, domain).name for name in search.mappings}
    return tuple(each for each in options if mappings_in(each) <= allowed)
