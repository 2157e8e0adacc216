"""The lower layers of a BERT model as an ONNX graph, with its products in 8-bit integers.

A published export will not do. It gives only the top layer, which has lost much of the syntax, and
it rounds a whole batch to one scale, so that a sentence's tree would depend on its neighbours.
Here each piece has a scale of its own.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime

from saltus_parsing.arrays import Array

INPUT = "embedded"  # float[sentences, pieces, width]: with no padding, so that there is no mask
WEIGHT_RANGE = 63  # With 127, AVX2's sums of two products overflow, and other processors' do not.
_CONTRIB = "com.microsoft"


class _Graph:
    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes, self.constants = list[onnx.NodeProto](), list[onnx.TensorProto]()

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Each input is the name that an earlier call returned, or else a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node {len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant {len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name

    def dense(self, vectors: str, *names: str) -> list[str]:
        """Apply some linear layers to the same vectors, which are rounded once."""
        largest = self.add("ReduceMax", self.add("Abs", vectors), axes=[-1])
        unit = self.add("Max", self.add("Div", largest, np.float32(127)), np.float32(1e-12))
        one, zero, results = np.float32(1), np.uint8(128), []
        rounded = self.add("QuantizeLinear", self.add("Div", vectors, unit), one, zero)
        for name in names:
            matrix = self.weights[f"{name}.weight"].T
            step = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / WEIGHT_RANGE
            steps = np.rint(matrix / step).astype(np.int8)
            product = self.add(
                "MatMulIntegerToFloat", rounded, steps, one, step, zero, domain=_CONTRIB
            )
            scaled = self.add("Mul", product, unit)
            results.append(self.add("Add", scaled, self.weights[f"{name}.bias"]))
        return results

    def normalised(self, vectors: str, name: str) -> str:
        gain, bias = (self.weights[f"{name}.LayerNorm.{each}"] for each in ("weight", "bias"))
        epsilon = float(self.config["layer_norm_eps"])
        return self.add("LayerNormalization", vectors, gain, bias, epsilon=epsilon)

    def layer(self, vectors: str, name: str) -> str:
        roles = [f"{name}.attention.self.{each}" for each in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        attended = self.add(
            "MultiHeadAttention", *self.dense(vectors, *roles), num_heads=heads, domain=_CONTRIB
        )
        vectors = self._added(vectors, attended, f"{name}.attention.output")
        inner = self.add(
            "Gelu", *self.dense(vectors, f"{name}.intermediate.dense"), domain=_CONTRIB
        )
        return self._added(vectors, inner, f"{name}.output")

    def _added(self, vectors: str, more: str, name: str) -> str:
        return self.normalised(self.add("Add", vectors, *self.dense(more, f"{name}.dense")), name)


def session(weights: Mapping[str, Array], config: Mapping[str, Any], layers: Sequence[int]) -> Any:
    """Return a session whose one output joins the vectors after each of `layers`, from 1."""
    graph = _Graph(weights, config)
    after = [graph.normalised(INPUT, "embeddings")]
    for number in range(max(layers)):
        after.append(graph.layer(after[-1], f"encoder.layer.{number}"))
    output = graph.add("Concat", *(after[each] for each in layers), axis=-1)
    ends = (
        [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 3)]
        for name in (INPUT, output)
    )
    model = onnx.helper.make_model(
        onnx.helper.make_graph(graph.nodes, "encoder", next(ends), next(ends), graph.constants),
        opset_imports=[onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(_CONTRIB, 1)],
        ir_version=9,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The parser's own threads each take a batch.
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
