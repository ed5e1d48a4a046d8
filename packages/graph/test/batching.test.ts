// Programs for several requests at once, against a run for each.

import { paced } from '@tensorport/core/backend';
import { seedsUpTo } from '@tensorport/test-kit/draws';
import { expectClose } from '@tensorport/test-kit/tensors';
import { expect, test } from 'vitest';
import { Sizes } from '../src/ir/scope.js';
import { batchProgram } from '../src/padding/batch.js';
import { fits } from '../src/padding/layout.js';
import { padProgram } from '../src/padding/program.js';
import { Sizing } from '../src/padding/sizing.js';
import { Variant } from '../src/padding/variant.js';
import { weightsOn } from '../src/padding/variant-compiler.js';
import { Variants } from '../src/padding/variants.js';
import { emit } from '../src/stablehlo/program.js';
import { pjrt as client, usePadding } from './clients.js';
import { inputsOf, readOutputs, traceRandomGraph } from './random-graph.js';

const WITHOUT_RULES = ['scatter', 'scan'];
const PLACES = 4;

async function batch(program, sizes) {
  const sizing = await paced(Sizing.of(program.outputs));
  const layout = { ...sizing.layoutFor(sizes, 'tight'), requests: PLACES };
  const padded = await paced(padProgram(program, layout, sizes));
  return { layout, merged: await paced(batchProgram(padded, program.constants.length, PLACES)) };
}

test.for(seedsUpTo(1))(
  'each request to graph %i gets the results that it gets alone',
  { timeout: 180_000 },
  async (seed) => {
    usePadding(seed % 2 ? 'high' : 'low');
    const graph = await traceRandomGraph(seed, client, WITHOUT_RULES);
    const { facts, program, scope } = graph;
    const largest = new Sizes(facts.map((fact) => fact + 1));
    const { layout, merged } = await batch(program, largest);
    const [variants, weights] = [new Variants(client), weightsOn(client)];
    const source = await paced(emit(merged.inputs, merged.outputs, largest.of, client.platform));
    const { tensors: constants } = await weights.materialize(program.constants);
    const executable = await client.compile({ format: 'stablehlo', source }, { constants });
    const shapes = program.outputs.map(({ shape }) => shape);
    using together = new Variant(executable, merged.runtimeSizes, shapes);
    using alone = (await variants.compileLargest(program, largest, {})).variant;

    // One place is left spare.
    const requests = await Promise.all(
      [0, 1, -1].map(async (change, at) => {
        const own = facts.map((fact) => fact + change);
        return { sizes: new Sizes(own), inputs: await inputsOf(client, graph, own, at + 1) };
      }),
    );
    const outputs = await together.runMerged(requests);
    for (const [at, { inputs, sizes }] of requests.entries()) {
      expect(scope.admits(sizes) && fits(layout, sizes)).toBe(true);
      const expected = await readOutputs(graph, await alone.run(inputs, sizes));
      const actual = await readOutputs(graph, outputs[at]);
      expectClose(actual, expected, { absolute: 1e-4, relative: 1e-4 });
    }
    await Promise.all([variants.dispose(), weights.dispose()]);
  },
);

test.for(WITHOUT_RULES)('a program with a %s is not batched', async (kept) => {
  const leftOut = WITHOUT_RULES.filter((name) => name !== kept);
  const { program, facts } = await traceRandomGraph(1, client, leftOut);
  expect((await batch(program, new Sizes(facts))).merged).toBeUndefined();
});
