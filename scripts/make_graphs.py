"""Write DINOv2-small's graphs for onnxruntime, without their weights: python scripts/make_graphs.py

A graph takes one picture's tokens, and gives each block's class token and mean patch. Its weights
are named as `descriptors.dinov2.runtime.layers` names them, which supplies them at run time.
"""

from onnx import ModelProto, TensorProto, helper

from semetric.descriptors.dinov2.runtime import DTYPES, graph_file, is_rounded
from semetric.descriptors.dinov2.weights import SMALL

FLOAT, INT8, RUNTIME = TensorProto.FLOAT, TensorProto.INT8, "com.microsoft"


def graph(dtype: str) -> ModelProto:
    width, nodes, tensors = SMALL.width, [], []

    def node(kind: str, *inputs: str, outputs: int = 1, **attributes: object) -> str | list[str]:
        names = [f"{len(nodes)}.{number}" for number in range(outputs)]
        nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names if outputs > 1 else names[0]

    def weight(name: str, *shape: int, kind: int = FLOAT) -> str:
        if name not in [tensor.name for tensor in tensors]:
            tensor = TensorProto(name=name, dims=shape, data_type=kind)
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value="supplied")
            tensors.append(tensor)
        return name

    def linear(x: str, name: str, inputs: int, outputs: int) -> str:
        bias = weight(f"{name}.bias", outputs)
        if not is_rounded(name, dtype):
            return node("Add", node("MatMul", x, weight(name, inputs, outputs)), bias)
        matrix, scale = weight(name, inputs, outputs, kind=INT8), weight(f"{name}.scale", outputs)
        return node("DynamicQuantizeMatMul", x, matrix, scale, "", bias, domain=RUNTIME)

    def norm(x: str, name: str) -> str:
        parts = weight(name, width), weight(f"{name}.bias", width)
        return node("LayerNormalization", x, *parts, epsilon=SMALL.epsilon)

    x, pooled = "tokens", []
    for n in range(SMALL.blocks):
        joined = linear(norm(x, f"{n}.norm1"), f"{n}.qkv", width, 3 * width)
        heads = node("Split", joined, outputs=3, axis=-1)
        attended = node("MultiHeadAttention", *heads, num_heads=SMALL.heads, domain=RUNTIME)
        x = node("Add", x, linear(attended, f"{n}.out", width, width))
        hidden = node(
            "Gelu", linear(norm(x, f"{n}.norm2"), f"{n}.fc1", width, 4 * width), domain=RUNTIME
        )
        x = node("Add", x, linear(hidden, f"{n}.fc2", 4 * width, width))
        pooled.append(node("MatMul", "pooling", norm(x, "norm")))
    nodes.append(helper.make_node("Concat", pooled, ["pooled"], axis=0))

    value = helper.make_tensor_value_info
    inputs = [value("tokens", FLOAT, [1, "count", width]), value("pooling", FLOAT, [3, "count"])]
    outputs = [value("pooled", FLOAT, [SMALL.blocks, 3, width])]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
    whole = helper.make_graph(nodes, "dinov2", inputs, outputs, tensors)
    return helper.make_model(whole, opset_imports=opsets, ir_version=8)


if __name__ == "__main__":
    for dtype in DTYPES:
        graph_file(dtype).write_bytes(graph(dtype).SerializeToString())
