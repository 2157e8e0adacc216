"""For plugin authors: a scaffold, and checks that a plugin keeps its contracts."""

from saltus_devkit.compiling import compile_domains
from saltus_devkit.conformance import Outcome, assert_conforms, check

__all__ = ["Outcome", "assert_conforms", "check", "compile_domains"]
