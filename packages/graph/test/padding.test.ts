// Padded runs against exact ones.

import { createClient } from '@tensorport/core';
import { paced } from '@tensorport/core/backend';
import iree from '@tensorport/iree';
import { seedsUpTo } from '@tensorport/test-kit/draws';
import { expectClose } from '@tensorport/test-kit/tensors';
import { afterAll, describe, expect, test } from 'vitest';
import { Sizes } from '../src/ir/scope.js';
import { ancestry } from '../src/ir/walk.js';
import { fits } from '../src/padding/layout.js';
import { Variants } from '../src/padding/variants.js';
import { EMITTERS } from '../src/stablehlo/program.js';
import { pjrt, usePadding } from './clients.js';
import { inputsOf, readOutputs, traceRandomGraph } from './random-graph.js';

const onIree = await createClient(iree);
afterAll(() => onIree.dispose());

async function resultsOf(client, graph, facts, run) {
  const inputs = await inputsOf(client, graph, facts);
  const results = await readOutputs(graph, await run(inputs, new Sizes(facts)));
  for (const input of inputs) input.dispose();
  return results;
}

function variantsFor(client) {
  const variants = new Variants(client);
  return Object.assign(variants, { [Symbol.asyncDispose]: () => variants.dispose() });
}

describe.for([
  ['PJRT', pjrt, seedsUpTo(2)],
  ['IREE', onIree, seedsUpTo(1)],
])('on %s', ([, client, seeds]) => {
  test.for(seeds)(
    'poison never reaches a result of graph %i',
    { timeout: 180_000 },
    async (seed) => {
      const graph = await traceRandomGraph(seed, client);
      const { facts, program, scope } = graph;
      await using exact = variantsFor(pjrt);
      const plain = await traceRandomGraph(seed, pjrt);
      const smaller = facts.map((fact, at) => (at === seed % 3 ? 1 : fact - 1));

      await using padded = variantsFor(client);
      const largest = new Sizes(facts.map((fact, at) => fact + 1 + at));
      const { variant, layout } = await padded.compileLargest(program, largest, {});
      using _ = variant;
      for (const call of [facts, smaller]) {
        expect(scope.admits(new Sizes(call)) && fits(layout, new Sizes(call))).toBe(true);
        usePadding('none');
        const expected = await resultsOf(pjrt, plain, call, (inputs, sizes) =>
          exact.run(plain.program, sizes, inputs),
        );
        for (const poison of ['high', 'low']) {
          usePadding(poison);
          const actual = await resultsOf(client, graph, call, (inputs, sizes) =>
            variant.run(inputs, sizes),
          );
          expectClose(actual, expected, { absolute: 1e-4, relative: 1e-4 });
        }
      }
    },
  );
});

test('each graph has every primitive', async () => {
  const { program } = await traceRandomGraph(1, pjrt);
  const kinds = (await paced(ancestry(program.outputs))).map(({ operation }) => operation.kind);
  expect(kinds).toEqual(expect.arrayContaining(Object.keys(EMITTERS)));
});
