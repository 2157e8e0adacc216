"""Compiles the kernels that are only ever inlined. They need no machine code of their own."""

from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler

_compiled: dict[tuple[Any, ...], Any] = {}


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """numba would optimise and emit a callee, and then do so again inside each of its callers."""

    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        """As numba does, which also sets up the passes for each mere declaration."""
        module.data_layout = self._codegen._data_layout
        for function in (each for each in module.functions if not each.is_declaration):
            passes, builder = self._codegen._function_pass_manager()
            passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        """Left to the entry that it ends up in."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        self._get_module_for_linking()
        # numba stores the function's environment in a global, which must therefore exist.
        names = [each.name for each in self._final_module.global_variables]
        lines = [f'@"{name}" = common global ptr null' for name in names if "NumbaEnv" in name]
        self._final_module = binding.parse_assembly("\n".join(lines))
        super()._finalize_final_module()


class CalleeCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        # numba asks again for each kind of caller, even where the callee's own flags are the same.
        key = function, tuple(self.state.args), self.state.flags.copy()
        if key not in _compiled:
            self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
            _compiled[key] = super().compile_extra(function)
        result = _compiled[key]
        return result._replace(metadata=result.metadata | {"timers": {}})  # each asker fills those


# Inlining is also what keeps two cached libraries from sharing the symbol of a stale callee.
INLINE = {
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "boundscheck": True,
    "_nrt": True,
    "pipeline_class": CalleeCompiler,
}
