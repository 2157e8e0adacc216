"""Compiles our plugins' kernels while a wheel is built, so that a first run need not.

HATCH_BUILD_NO_HOOKS=true builds without them. saltus then compiles each on its first use.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

IN_WHEEL = "saltus/compiler/bitcode"
# Not by PYTHONPATH, from which pip drops the folders of an earlier editable install.
COMPILE = """
import sys
sys.path[:0] = sys.argv[1:]
import saltus, saltus_devkit
ours = [e.name for e in saltus.installed() if (e.kind, e.package) == ("domain", "saltus")]
ours.sort(key="coref".__eq__)  # beside citations, which contains it, both would compile it
for name in saltus_devkit.compile_domains(ours):
    print("Compiled", name)
"""


class BitcodeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        bitcode = Path(self._scratch.name, "bitcode")
        bitcode.mkdir()
        self._collect(bitcode)
        if version == "editable":
            shutil.rmtree(in_clone := Path(self.root, "core", IN_WHEEL), ignore_errors=True)
            shutil.copytree(bitcode, in_clone)
        else:
            build_data["force_include"][str(bitcode)] = IN_WHEEL

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _collect(self, bitcode: Path) -> None:
        """Run `saltus compile` from the sources. It takes over what an editable install made."""
        scratch, plugins = bitcode.parent, self.metadata.core.entry_points["saltus"]
        # Nothing is installed yet, and plugins are found through their entry points.
        (metadata := scratch / f"saltus-{self.metadata.version}.dist-info").mkdir()
        (metadata / "METADATA").write_text(f"Name: saltus\nVersion: {self.metadata.version}\n")
        lines = ["[saltus]", *(f"{name} = {module}" for name, module in plugins.items())]
        (metadata / "entry_points.txt").write_text("\n".join(lines))
        sources = [Path(self.root, each).parent for each in self.build_config.packages]
        environment = os.environ | {
            "NUMBA_CACHE_DIR": str(scratch / "cache"),
            "SALTUS_COLLECT_BITCODE": str(bitcode),
        }
        command = [sys.executable, "-c", COMPILE, scratch, *sources]
        subprocess.run(command, cwd=scratch, env=environment, check=True)
