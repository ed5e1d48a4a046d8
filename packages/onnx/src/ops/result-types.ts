// The dtypes of outputs that a file only names. That is the usual way to look at a value inside a model.
// A model states its outputs before any trace, so these follow from rules, and each trace checks them.

import type { DType } from '@tensorport/core';
import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { dtypeOf } from '@tensorport/weights-mmap/onnx';
import { type Graph, type Node, subgraphsOf } from '../read/graph.js';

type Known = DType | undefined;

/** The dtype of a node's output at a position, given those of its inputs. */
type Rule = (inputs: readonly Known[], at: number, node: Node) => Known;

/** A dtype or the position of an input, for each output. The last also serves any after it. */
function like(...sources: readonly (DType | number)[]): Rule {
  return (inputs, at) => {
    const source = sources[at] ?? sources.at(-1);
    return typeof source === 'number' ? inputs[source] : source;
  };
}

/** The type that an attribute states, or else that of the first of `fallbacks` which has one. */
function stated(name: string, ...fallbacks: readonly (DType | number)[]): Rule {
  return (inputs, at, node) => {
    const given = node.attributes.get(name);
    if (given?.kind === 'tensor') return given.value.dtype;
    const own = given?.kind === 'integers' ? dtypeOf(Number(given.value[0])) : undefined;
    return own ?? fallbacks.map((source) => like(source)(inputs, at, node)).find(Boolean);
  };
}

const ofConstant: Rule = (_inputs, _at, { attributes }) => {
  const [only] = attributes.values();
  if (only?.kind === 'tensor') return only.value.dtype;
  return only?.kind === 'floats' ? 'float32' : only?.kind === 'integers' ? 'int64' : undefined;
};

const GROUPS: readonly (readonly [operators: string, rule: Rule])[] = [
  ['Equal Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual OptionalHasElement', like('bool')],
  ['ArgMax ArgMin NonMaxSuppression NonZero SequenceLength Shape Size', like('int64')],
  ['ConvInteger MatMulInteger', like('int32')],
  ['FeatureVectorizer MatMulIntegerToFloat OneHotEncoder TfIdfVectorizer', like('float32')],
  ['LinearRegressor Normalizer Scaler SVMRegressor TreeEnsembleRegressor', like('float32')],
  ['LinearClassifier SVMClassifier TreeEnsembleClassifier', like('int64', 'float32')],
  ['CastLike Where WordConvEmbedding', like(1)],
  ['EmbedLayerNormalization', like(2, 'int32', 2)],
  ['GatherBlockQuantized OneHot QAttention', like(2)],
  ['QLinearConv QLinearMatMul', like(7)],
  ['MaxPool TopK Unique', like(0, 'int64')],
  ['LayerNormalization SimplifiedLayerNormalization', like(0, 'float32')],
  ['Dropout', (inputs, at, { opset }) => (at > 0 && opset >= 10 ? 'bool' : inputs[0])],
  ['DynamicQuantizeLinear', like('uint8', 'float32', 'uint8')],
  ['BitCast Cast', stated('to')],
  ['Constant', ofConstant],
  ['ConstantOfShape', stated('value', 'float32')],
  ['QuantizeLinear', stated('output_dtype', 2, 'uint8')],
  ['DequantizeLinear', stated('output_dtype', 1)],
  ['Bernoulli EyeLike RandomNormalLike RandomUniformLike', stated('dtype', 0)],
  ['RandomNormal RandomUniform SequenceEmpty', stated('dtype', 'float32')],
  ['Multinomial', stated('dtype', 'int32')],
  ['BlackmanWindow HammingWindow HannWindow MelWeightMatrix', stated('output_datatype', 'float32')],
];

/** Any other operator gives the dtype of its first input. */
const RULES = new Map(
  GROUPS.flatMap(([operators, rule]) => operators.split(' ').map((name) => [name, rule] as const)),
);

/** The graph with a dtype for each output that has none. It is in order, and its names all differ. */
export function* withOutputTypes(graph: Graph): Steps<Graph> {
  if (graph.outputs.every(({ dtype }) => dtype)) return graph;
  const types = new Map<string, Known>();
  for (const [name, { dtype }] of graph.weights) types.set(name, dtype);
  yield* follow(graph, types);
  const outputs = graph.outputs.map((port) => ({ ...port, dtype: types.get(port.name) }));
  return { ...graph, outputs };
}

/** Adds the dtypes of a graph's values to `types`. What the file declares comes first. */
function* follow({ inputs, nodes, outputs }: Graph, types: Map<string, Known>): Steps {
  for (const { name, dtype } of [...inputs, ...outputs]) if (dtype) types.set(name, dtype);
  for (const node of nodes) {
    const given = node.inputs.map((name) => types.get(name));
    const [body] = subgraphsOf(node);
    if (body) yield* follow(body, types);
    // A loop's body first gives its condition.
    const results = body?.outputs.slice(node.operator === 'Loop' ? 1 : 0);
    const rule = RULES.get(node.operator) ?? like(0);
    for (const [at, name] of node.outputs.entries()) {
      if (name === '' || types.get(name)) continue;
      types.set(name, results ? types.get(results[at]?.name ?? '') : rule(given, at, node));
    }
    if (isTurnOver()) yield;
  }
}
