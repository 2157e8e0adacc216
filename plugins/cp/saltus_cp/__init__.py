"""Sums and constraints that need no kernel, and a CPMpy solver that is built on them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from saltus_cp.cpmpy_models.solver import CPM_saltus as CPM_saltus
    from saltus_cp.expressions import Expressions
    from saltus_cp.template import expression_factors

# CPM_saltus needs an extra, so `import *` leaves it out.
__all__ = ["Expressions", "expression_factors"]
_HOMES = {
    "CPM_saltus": "cpmpy_models.solver",
    "Expressions": "expressions",
    "expression_factors": "template",
}


def __getattr__(name: str) -> Any:
    """Every command loads the plugin, and few need these."""
    if name not in _HOMES:
        raise AttributeError(f"module 'saltus_cp' has no attribute '{name}'")
    from saltus_cp.extra import needing_cpmpy

    with needing_cpmpy():
        return getattr(importlib.import_module(f"saltus_cp.{_HOMES[name]}"), name)
