"""What sets an unchecked kernel apart: no index is checked, not even for its sign."""

from typing import Any

from numba import types
from numba.core import compiler_machinery, ir, ir_utils, typed_passes

from saltus.compiler.callees import INLINE, CalleeCompiler


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


def _counts_from_the_end(state: Any, index: Any) -> bool:
    """Tell whether an index has a negative number written in it, as `[row, -1]` has."""
    built = ir_utils.guard(ir_utils.get_definition, state.func_ir, index)
    parts = built.items if getattr(built, "op", "") == "build_tuple" else [index]
    values = (ir_utils.guard(ir_utils.find_const, state.func_ir, each) for each in parts)
    return any(isinstance(each, int) and each < 0 for each in values)


class _FromZero(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """numba tests each signed index for being negative, which takes a fifth of a tight loop."""

    _name = "saltus_indices_from_zero"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for step, call in list(state.calltypes.items()):
            indexes = isinstance(step, ir.SetItem) or getattr(step, "op", "") == "getitem"
            of_array = indexes and isinstance(call.args[0], types.Array)
            if of_array and not _counts_from_the_end(state, step.index):
                array, index, *value = call.args
                del state.calltypes[step]
                state.calltypes[step] = call.replace(args=(array, _unsigned(index), *value))
        return True


compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(_FromZero)


class _Compiler(CalleeCompiler):
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.add_pass_after(_FromZero, typed_passes.NoPythonSupportedFeatureValidation)
        pipeline.finalize()
        return [pipeline]


UNCHECKED = INLINE | {
    "boundscheck": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},  # infinities keep their meaning: an impossible state
    "pipeline_class": _Compiler,
}
