// Graphs of `ai.onnx.ml` nodes, each with an input and outputs of its own.

import { GraphBuilder } from '@tensorport/onnx-builder';
import { loadModel } from '../src/index.js';
import { client, expectClose, openPeer, runHere } from './peer.js';

export const TRANSFORMS = ['NONE', 'LOGISTIC', 'SOFTMAX', 'SOFTMAX_ZERO', 'PROBIT'];

/** Each node is `{ operator, inputs, attributes, outputs }`, whose last are dtypes. */
function modelOf(nodes, version = 3) {
  const graph = new GraphBuilder();
  const feeds = {};
  for (const [key, { operator, inputs, attributes, outputs = ['float32'] }] of nodes.entries()) {
    const names = inputs.map((input, at) => {
      feeds[`x${key}_${at}`] = input;
      const shape = input.shape.map((size, axis) => (axis === 0 ? `rows${key}_${at}` : size));
      return graph.input(`x${key}_${at}`, input.dtype, shape);
    });
    const results = outputs.map((_, at) => `${operator} ${key} output ${at}`);
    graph.node(
      operator.includes('.') ? operator : `ai.onnx.ml.${operator}`,
      names,
      results,
      attributes,
    );
    for (const [at, name] of results.entries()) graph.output(name, outputs[at]);
  }
  return { bytes: graph.toModel(21, { 'ai.onnx.ml': version }), feeds };
}

export async function resultsOf(nodes, version?, owner = client) {
  const { bytes, feeds } = modelOf(nodes, version);
  await using model = await loadModel(bytes, { client: owner });
  return await runHere(model, feeds);
}

export async function expectAsPeer(nodes, { version, ...tolerance } = {}) {
  const { bytes, feeds } = modelOf(nodes, version);
  await using peer = await openPeer(bytes);
  expectClose(await resultsOf(nodes, version), await peer.run(feeds), tolerance);
}
