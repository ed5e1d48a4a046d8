import { createClient, hostTensor, toFloat32 } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { afterAll, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, onCpu, runHere } from './peer.js';

const CLIENTS = onCpu
  ? { cpu: client }
  : {
      pjrt: client,
      iree: await createClient(iree),
      vulkan: await createClient(iree, { driver: 'vulkan' }).catch((error) => error),
    };
afterAll(() => Promise.all([CLIENTS.iree?.dispose(), CLIENTS.vulkan?.dispose?.()]));

/** A test for each of the named compilers, and one for cpu, which must pass them all. */
export function testOn(names, title, body) {
  test.for(onCpu ? ['cpu'] : names)(`${title}, on %s`, (name, { skip }) =>
    CLIENTS[name] instanceof Error ? skip(CLIENTS[name].message) : body(CLIENTS[name]),
  );
}

export const listOf = (dtype, values) => hostTensor(dtype, [values.length], values);

/**
 * The elements of each node's result, from one compile. A node's `inputs` are tensors, which are fed,
 * and its result has the dtype of the first. An `operator` that is a function adds its own nodes.
 */
export async function resultsOf(on, nodes) {
  const graph = new GraphBuilder();
  const [names, feeds] = [new Map(), {}];
  const fed = (tensor) => {
    if (!names.has(tensor)) {
      names.set(tensor, graph.input(`x${names.size}`, tensor.dtype, tensor.shape));
      feeds[names.get(tensor)] = tensor;
    }
    return names.get(tensor);
  };
  const outputs = nodes.map(({ operator, inputs, constants = [], attributes }) => {
    const all = [...inputs.map(fed), ...constants];
    const output =
      typeof operator === 'string'
        ? graph.apply(operator, all, attributes)
        : operator(graph, ...all);
    graph.output(output, inputs[0].dtype);
    return output;
  });
  await using model = await loadModel(graph.toModel(24), { client: on });
  const results = await runHere(model, feeds);
  return outputs.map((name) => elementsOf(results[name]));
}

export function elementsOf(tensor) {
  return Array.from(tensor.dtype.endsWith('float16') ? toFloat32(tensor) : tensor.data);
}
