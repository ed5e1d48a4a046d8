// Random graphs of primitives give the same numbers on cpu, on pjrt and in plain JavaScript.

import { createClient } from '@tensorport/core';
import { blocking, DTYPES } from '@tensorport/core/backend';
import cpuBackend from '@tensorport/cpu';
import { seedsUpTo } from '@tensorport/test-kit/draws';
import { afterAll, expect, test } from 'vitest';
import { convert, describe, isFloat } from '../src/ir/index.js';
import { emit } from '../src/stablehlo/program.js';
import { writeSteps } from '../src/steps/write.js';
import { pjrt } from './clients.js';
import { randomPrimitives } from './random-primitives.js';
import { evaluate } from './reference.js';
import { fromHost, held, toHost } from './reference-elements.js';

const opened = await Promise.allSettled(
  ['avx512', 'avx2', 'sse4', 'baseline'].map((kernels) => createClient(cpuBackend, { kernels })),
);
/** One for each instruction set that this CPU has. */
const cpus = opened.flatMap(({ value }) => value ?? []);
afterAll(() => Promise.all(cpus.map((client) => client.dispose())));

const ALL = Object.keys(DTYPES);
const COMMON = ['bool', 'int8', 'uint8', 'int32', 'int64', 'float32', 'float32', 'float32'];
const ON_XLA = [...COMMON, 'int16', 'uint16', 'uint32', 'uint64', 'float16', 'float64'];
const SMALL = { sizes: [0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 17, 20], limit: 600 };

function programFor(client, inputs, outputs) {
  if (client !== pjrt) {
    return { format: 'steps', source: blocking(writeSteps(inputs, outputs)).source };
  }
  return { format: 'stablehlo', source: blocking(emit(inputs, outputs, Number, 'cpu')) };
}

async function run(client, { inputs, feeds, outputs }) {
  using executable = await client.compile(programFor(client, inputs, outputs));
  const given = inputs.map(({ dtype, shape }, at) => toHost(dtype, shape, feeds[at]));
  using results = await executable.run(given);
  return await Promise.all(
    results.map(async (x) => fromHost({ dtype: x.dtype, shape: x.shape, data: await x.read() })),
  );
}

function history(value, depth = 4) {
  const { kind, ...attributes } = value.operation;
  const line = `${describe(value)} = ${kind} ${JSON.stringify(attributes, (_, x) => (typeof x === 'bigint' ? `${x}` : x))}`;
  const before = depth > 0 ? value.operands.flatMap((x) => history(x, depth - 1)) : [];
  return [line, ...before.map((text) => `  ${text}`)];
}

const areSame = (a, b) =>
  Array.isArray(a) ? a.every((part, at) => Object.is(part, b[at])) : Object.is(a, b);

/** XLA starts some sums from their first term, so the sign of its zeros may differ. */
const areEqual = (a, b) => a === b || areSame(a, b);

async function expectReference(clients, graph) {
  const expected = evaluate(graph.inputs, graph.feeds, graph.outputs);
  for (const client of clients) {
    const matches = client === pjrt ? areEqual : areSame;
    for (const [output, elements] of (await run(client, graph)).entries()) {
      const wanted = expected[output];
      expect(elements.length).toBe(wanted.length);
      const at = elements.findIndex((x, flat) => !matches(x, wanted[flat]));
      if (at < 0) continue;
      const made = history(graph.outputs[output]).join('\n');
      const name = client.instructionSet ?? 'pjrt';
      expect(elements[at], `on ${name}, element ${at} of\n${made}\n`).toEqual(wanted[at]);
    }
  }
}

test.each(seedsUpTo(12))('cpu, pjrt and the reference agree on graph %i', (seed) =>
  expectReference(
    [cpus[0], pjrt],
    randomPrimitives(seed, { ...SMALL, dtypes: ON_XLA, length: 40 }),
  ),
);

test.each(seedsUpTo(150))('each instruction set computes every dtype of graph %i', (seed) =>
  expectReference(cpus, randomPrimitives(`all ${seed}`, { ...SMALL, dtypes: ALL, length: 60 })),
);

test.each(seedsUpTo(16))('values of many blocks are right in graph %i', (seed) => {
  const sizes = [1, 2, 3, 3, 7, 16, 33, 64, 130, 515, 2500, 40_000];
  const options = { sizes, limit: 50_000, dtypes: [...COMMON, 'bfloat16', 'float64'], length: 16 };
  return expectReference([cpus[seed % cpus.length]], randomPrimitives(`large ${seed}`, options));
});

test.each(ALL)('%s converts to every other dtype', (dtype) => {
  const graph = randomPrimitives(dtype, { length: 0 });
  const { bits } = DTYPES[dtype];
  // Every code of a narrow float, or numbers around the ties and the ends of each.
  const codes = () => {
    const data = DTYPES[dtype].array.from({ length: bits > 8 ? 2 ** 16 : 256 }, (_, code) => code);
    return fromHost({ dtype, shape: [(data.byteLength * 8) / bits], data });
  };
  const ties = () =>
    Array.from({ length: 300 * 12 }, (_, at) => {
      const tie = (1 + 2 ** -(at % 12)) * 2 ** (Math.floor(at / 12) - 160);
      return [tie, -tie * (1 + 2 ** -23), tie * (1 - 2 ** -40), 2 ** (at % 70) - 0.5];
    }).flat();
  const chosen = isFloat(dtype) ? held(dtype, bits < 32 ? codes() : ties()) : [];
  const some = chosen.filter((_, at) => bits !== 16 || at % 7 === 0 || at % 128 < 2);
  const inputs = [graph.input(dtype, [300]), graph.input(dtype, [some.length], (at) => some[at])];
  graph.outputs = inputs.flatMap((x) => ALL.map((to) => convert(x, to)));
  return expectReference(cpus, graph);
});
