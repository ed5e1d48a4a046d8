"""Small models in the shapes that exporters give them, with seeded weights."""

import numpy as np
import onnx
from onnx import numpy_helper, parser

RANDOM = np.random.default_rng(0)


def build(text: str, **shapes: tuple[int, ...]) -> onnx.ModelProto:
    """The graph in `text`, with a random weight of each of `shapes`."""
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["" : 21]> {text}')
    for name, shape in shapes.items():
        weight = RANDOM.normal(0, np.prod(shape) ** -0.25, shape).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weight, name))
    for at, node in enumerate(model.graph.node):
        node.name = f"{node.op_type}{at}"
    return onnx.shape_inference.infer_shapes(model)


CNN = build(
    """cnn (float[batch, 3, 16, 16] x) => (float[batch, 10] y) <float low = {0}, float high = {6}> {
      a = Conv <pads = [1, 1, 1, 1]> (x, w1, b1)
      b = Relu (a)
      c = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (b)
      d = Conv <pads = [1, 1, 1, 1], group = 8> (c, w2)
      e = Clip (d, low, high)
      f = Conv (e, w3, b3)
      g = Add (f, c)
      h = LeakyRelu <alpha = 0.1> (g)
      gate = Sigmoid (g)
      i = Mul (h, gate)
      j = Concat <axis = 1> (i, c)
      k = AveragePool <kernel_shape = [2, 2], strides = [2, 2]> (j)
      l = HardSigmoid (k)
      m = Conv <pads = [1, 1, 1, 1], group = 2> (l, w4)
      n = GlobalAveragePool (m)
      o = Flatten (n)
      y = Gemm <transB = 1> (o, w5, b5)
    }""",
    w1=(8, 3, 3, 3),
    b1=(8,),
    w2=(8, 1, 3, 3),
    w3=(8, 8, 1, 1),
    b3=(8,),
    w4=(32, 8, 3, 3),
    w5=(10, 32),
    b5=(10,),
)

MLP = build(
    """mlp (float[batch, 64] x) => (float[batch, 10] y) <float zero = {0}> {
      a = Gemm <transB = 1> (x, w1, b1)
      b = Tanh (a)
      c = MatMul (b, w2)
      d = Add (c, b2)
      positive = Greater (x, zero)
      e = Where (positive, d, x)
      f = MatMul (e, w3)
      y = Softmax (f)
    }""",
    w1=(48, 64),
    b1=(48,),
    w2=(48, 64),
    b2=(64,),
    w3=(64, 10),
)

LSTM = build(
    """lstm (float[steps, 1, 8] x) => (float[steps, 2, 1, 4] y) {
      a = LSTM <hidden_size = 16, direction = "bidirectional"> (x, w, r, b)
      y = MatMul (a, w2)
    }""",
    w=(2, 64, 8),
    r=(2, 64, 16),
    b=(2, 128),
    w2=(16, 4),
)


def heads(name: str, order: str) -> str:
    return f"""{name}1 = MatMul (x, w{name})
      {name}2 = Add ({name}1, b{name})
      {name}3 = Reshape ({name}2, split)
      {name} = Transpose <perm = [{order}]> ({name}3)"""


BERT = build(
    f"""bert (int64[batch, length] ids, int64[batch, length] segments, int64[batch, length] mask)
      => (float[batch, length, 32] y)
      <int64[4] split = {{0, 0, 2, 16}}, int64[3] merge = {{0, 0, 32}}, int64 second = {{1}},
       int64[1] at0 = {{0}}, int64[1] at1 = {{1}}, int64[1] at2 = {{2}},
       int64[1, 8] places = {{0, 1, 2, 3, 4, 5, 6, 7}}, float one = {{1}}, float half = {{0.5}},
       float four = {{4}}, float root = {{1.4142135}}, float hidden = {{-10000}}> {{
      shape = Shape (ids)
      count = Gather (shape, second)
      end = Unsqueeze (count, at0)
      used = Slice (places, at0, end, at1, at1)
      e1 = Gather (words, ids)
      e2 = Gather (kinds, segments)
      e3 = Gather (positions, used)
      e4 = Add (e1, e2)
      e5 = Add (e4, e3)
      x = LayerNormalization (e5, g1, s1)
      m1 = Unsqueeze (mask, at1)
      m2 = Unsqueeze (m1, at2)
      m3 = Cast <to = 1> (m2)
      m4 = Sub (one, m3)
      m = Mul (m4, hidden)
      {heads("q", "0, 2, 1, 3")}
      {heads("k", "0, 2, 3, 1")}
      {heads("v", "0, 2, 1, 3")}
      a1 = MatMul (q, k)
      a2 = Div (a1, four)
      a3 = Add (a2, m)
      a4 = Softmax <axis = 3> (a3)
      a5 = MatMul (a4, v)
      a6 = Transpose <perm = [0, 2, 1, 3]> (a5)
      a7 = Reshape (a6, merge)
      a8 = MatMul (a7, wo)
      a9 = Add (a8, bo)
      a = Add (a9, x)
      n = LayerNormalization (a, g2, s2)
      f1 = MatMul (n, up)
      f2 = Add (f1, bu)
      f3 = Div (f2, root)
      f4 = Erf (f3)
      f5 = Add (f4, one)
      f6 = Mul (f2, f5)
      f7 = Mul (f6, half)
      f8 = MatMul (f7, down)
      f9 = Add (f8, bd)
      f = Add (f9, n)
      y = LayerNormalization (f, g3, s3)
    }}""",
    words=(50, 32),
    kinds=(2, 32),
    positions=(8, 32),
    up=(32, 64),
    bu=(64,),
    down=(64, 32),
    **dict.fromkeys(["wq", "wk", "wv", "wo"], (32, 32)),
    **dict.fromkeys(["bq", "bk", "bv", "bo", "bd", "g1", "s1", "g2", "s2", "g3", "s3"], (32,)),
)

MODELS = {"cnn": CNN, "mlp": MLP, "lstm": LSTM, "bert": BERT}


def feeds_for(model: onnx.ModelProto) -> dict[str, np.ndarray]:
    """Random inputs, with 5 for each open size. Integers are 0 or 1, but for `ids`."""
    feeds = {}
    for value in model.graph.input:
        tensor = value.type.tensor_type
        shape = [size.dim_value or 5 for size in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        integers = RANDOM.integers(0, 50 if value.name == "ids" else 2, shape)
        feeds[value.name] = (RANDOM.normal(size=shape) if dtype.kind == "f" else integers).astype(
            dtype
        )
    return feeds
