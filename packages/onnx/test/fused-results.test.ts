// A client with kernels against one with none.

import { createClient } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { ATTENTIONS, LAYERS, NEAR_MISSES, NORMALIZATIONS, ON_STEPS } from './fusable-graphs.js';
import { backend, client, expectClose, listen, runHere, usePadding } from './peer.js';

const plain = await createClient(backend, { kernels: 'none' });
afterAll(() => plain.dispose());

/** One graph with an output for each of `parts`. An operator's attributes follow its inputs. */
function graphOf(parts, draws) {
  const graph = new GraphBuilder();
  const inputs = [];
  let count = 0;
  const outputs = (length, operator, ...given) => {
    const hasAttributes = typeof given.at(-1) === 'object' && !given.at(-1).data;
    const attributes = hasAttributes ? given.pop() : {};
    const names = draws.list(length, () => `t${count++}`);
    graph.node(operator, given, names, attributes);
    return names;
  };
  const op = (...given) => outputs(1, ...given)[0];
  const input = (shape, dtype = 'float32') => {
    inputs.push({ shape, dtype });
    return graph.input(`x${inputs.length - 1}`, dtype, shape);
  };
  for (const [name, part] of Object.entries(parts)) {
    graph.node('Identity', [part({ ...draws, op, outputs, input })], [name]);
    graph.output(name, 'float32');
  }
  return { bytes: graph.toModel(23), inputs };
}

/** Finite data, and then the same sizes with NaN or an infinity in some of the inputs. */
function callsFor(inputs, sizes, draws) {
  return [[], [NaN], [Infinity], [-Infinity]].map((oddities) => {
    const feeds = inputs.map(({ shape, dtype }, at) => {
      const tensor = draws.tensor(
        shape.map((size) => sizes[size] ?? size),
        dtype,
      );
      for (const oddity of dtype === 'float32' && draws.flag() ? oddities : []) {
        tensor.data[draws.int(0, tensor.data.length - 1)] = oddity;
      }
      return [`x${at}`, tensor];
    });
    return Object.fromEntries(feeds);
  });
}

async function runAll(bytes, calls, on, padding) {
  usePadding(padding);
  using traces = listen('tensorport:trace');
  using compile = vi.spyOn(on, 'compile');
  await using model = await loadModel(bytes, { client: on });
  const results = [];
  for (const feeds of calls) results.push(await runHere(model, feeds));
  const sources = compile.mock.calls.map(([{ source }]) => source).join();
  const normalizations =
    sources.match(/tensorport_normalization|"target":"normalization"/g)?.length ?? 0;
  return { results, fused: { ...traces.messages[0].products, normalizations } };
}

const count = (parts) => Object.keys(parts).length;
const everyProduct = (all) => ({ all, onKernels: all, normalizations: 0 });

describe.for([
  ['attention', ATTENTIONS, everyProduct(2 * count(ATTENTIONS))],
  ...(client.kernels.gatheredDot ? [['steps', ON_STEPS, everyProduct(2 * count(ON_STEPS))]] : []),
  ['normalization', NORMALIZATIONS, { ...everyProduct(0), normalizations: count(NORMALIZATIONS) }],
  ['layers', LAYERS, everyProduct(count(LAYERS))],
  ['near misses', NEAR_MISSES, { all: 10, onKernels: 0, normalizations: 0 }],
])('%s', ([name, parts, fused]) => {
  test.for(seedsUpTo(parts === ATTENTIONS || parts === ON_STEPS ? 2 : 1))(
    'fusing changes no result of graph %i',
    async (seed) => {
      const draws = drawsFor(`${name} ${seed}`);
      const { bytes, inputs } = graphOf(parts, draws);
      // A decoder's step has one entry and one query.
      const [B, Q] = seed % 2 ? [draws.int(2, 3), draws.int(2, 20)] : [1, 1];
      const calls = callsFor(inputs, { B, Q, K: draws.int(2, 20), P: draws.int(2, 9) }, draws);
      const expected = await runAll(bytes, calls, plain, 'none');
      expect(expected.fused.onKernels).toBe(0);
      for (const padding of ['none', draws.pick(['high', 'low'])]) {
        const actual = await runAll(bytes, calls, client, padding);
        for (const [at, results] of actual.results.entries()) {
          expectClose(results, expected.results[at], { absolute: 5e-5, relative: 5e-5 });
        }
        expect(actual.fused, padding).toEqual(fused);
      }
    },
  );
});
