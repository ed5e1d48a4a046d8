// Each of cpu's composites against its expansion into primitives.

import { createClient, hostTensor } from '@tensorport/core';
import { arrayOver, blocking } from '@tensorport/core/backend';
import cpuBackend from '@tensorport/cpu';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { expectClose } from '@tensorport/test-kit/tensors';
import { afterAll, describe, expect, test } from 'vitest';
import { argument, is } from '../src/ir/value.js';
import { ancestry } from '../src/ir/walk.js';
import { lower } from '../src/passes/lower.js';
import { writeSteps } from '../src/steps/write.js';
import { COMPOSITES } from './random-composites.js';

const opened = await Promise.allSettled(
  ['avx512', 'avx2', 'sse4', 'baseline'].map((kernels) =>
    createClient(cpuBackend, { kernels, threads: 3 }),
  ),
);
/** One for each instruction set that this CPU has. */
const cpus = opened.flatMap(({ value }) => value ?? []);
const alone = await createClient(cpuBackend, { threads: 1 });
afterAll(() => Promise.all([...cpus, alone].map((client) => client.dispose())));

function caseOf(name, seed) {
  const draw = drawsFor(`${name} ${seed}`);
  const feeds = new Map();
  const feed = (tensor) => {
    const value = argument(tensor.dtype, tensor.shape);
    feeds.set(value, tensor);
    return value;
  };
  const isLarge = seed % 4 === 0;
  const { outputs, ...tolerance } = COMPOSITES[name]({ draw, feed, isLarge });
  return { feeds, outputs, tolerance };
}

function programOf({ feeds, outputs }, kernels) {
  const lowered = blocking(lower(outputs, { kernels, takesSteps: true }));
  const weights = blocking(ancestry(lowered.outputs)).filter((x) => is(x, 'weight'));
  const { source } = blocking(writeSteps([...feeds.keys(), ...weights], lowered.outputs));
  const tensors = weights.map(({ dtype, shape, operation }) => ({
    dtype,
    shape,
    data: arrayOver(dtype, operation.weight.bytes),
  }));
  return { ...JSON.parse(source), weights: tensors };
}

async function run(client, { weights = [], ...program }, inputs) {
  using executable = await client.compile({ format: 'steps', source: JSON.stringify(program) });
  using results = await executable.run([...inputs, ...weights]);
  const read = async (x) => ({ dtype: x.dtype, shape: x.shape, data: await x.read() });
  return { ...(await Promise.all(results.map(read))) };
}

const targetsIn = ({ steps }) => steps.flatMap(({ target }) => target ?? []);

describe.for(Object.keys(COMPOSITES))('%s', (name) => {
  test.for(seedsUpTo(16))('agrees with its expansion on draw %i', async (seed) => {
    const drawn = caseOf(name, seed);
    const inputs = [...drawn.feeds.values()];
    const plain = programOf(drawn, {});
    expect(targetsIn(plain)).toEqual([]);
    const expected = await run(alone, plain, inputs);
    for (const client of seed % 4 === 0 ? [cpus[0], cpus.at(-1)] : cpus) {
      const program = programOf(drawn, client.kernels);
      expect(targetsIn(program)).toEqual([name]);
      const actual = await run(client, program, inputs);
      expectClose(actual, expected, drawn.tolerance);
      if (client !== cpus[0]) continue;
      expectClose(await run(alone, program, inputs), actual, { absolute: 0, relative: 0 });
    }
  });

  test('refuses a program whose sizes or attributes do not fit, or else runs it', async () => {
    const draw = drawsFor(name);
    const refusals = [];
    for (let round = 0; round < 60; round++) {
      const drawn = caseOf(name, 4 * round + 1);
      const whole = programOf(drawn, alone.kernels).steps.find(({ target }) => target);
      const types = operandTypes(programOf(drawn, alone.kernels), whole);
      const step = structuredClone({ ...whole, operands: types.map((_, at) => at) });
      damage(draw, [...types, ...step.results], step.attributes);
      const outputs = step.results.map((_, at) => types.length + at);
      const program = { sizeCount: 0, parameters: types, steps: [step], outputs };
      const inputs = types.map(({ dtype, shape }) => draw.tensor(shape, dtype));
      await run(alone, program, inputs).catch(({ code }) => refusals.push(code));
    }
    expect(refusals.length).toBeGreaterThan(10);
    for (const code of refusals) {
      expect(['COMPILE_FAILED', 'INVALID_ARGUMENT', 'LIMIT_EXCEEDED', 'OUT_OF_MEMORY']).toContain(
        code,
      );
    }
  });
});

test.for(seedsUpTo(24))('layers of codes are exact without VNNI on draw %i', async (seed) => {
  const drawn = caseOf(seed % 3 === 0 ? 'quantizedDepthwise' : 'quantizedConv', 4 * seed + 1);
  const inputs = [...drawn.feeds.values()];
  const expected = await run(alone, programOf(drawn, {}), inputs);
  const quantizedConv = { target: 'quantizedConv', gainsFromNarrowWeights: true };
  for (const client of cpus.slice(0, 2)) {
    const program = programOf(drawn, { ...client.kernels, quantizedConv });
    program.steps.find(({ target }) => target).attributes.vnni = false;
    expectClose(await run(client, program, inputs), expected, drawn.tolerance);
  }
});

function operandTypes({ parameters, steps }, { operands }) {
  const all = [...parameters, ...steps.flatMap(({ results }) => results)];
  return operands.map((at) => structuredClone(all[at]));
}

/** Changes one size, rank, dtype or whole attribute. */
function damage(draw, types, attributes) {
  const type = draw.pick(types);
  const keys = Object.keys(attributes).filter((key) =>
    /number|object/.test(typeof attributes[key]),
  );
  const odd = () => draw.pick([-1, 0, 1, 5, 2 ** 31, 2 ** 52]);
  draw.pick([
    () => type.shape.splice(draw.int(0, type.shape.length - 1), 1, draw.int(0, 9)),
    () => type.shape.splice(0, 1, ...draw.pick([[], [1, 2]])),
    () => Object.assign(type, { dtype: draw.pick(['bool', 'int64', 'float32']) }),
    ...keys.map((key) => () => {
      const old = attributes[key];
      attributes[key] = Array.isArray(old) ? old.map((x) => draw.pick([x, odd()])) : odd();
    }),
  ])();
}

test('numbers that are huge or nearly equal keep their deviations in a group', async () => {
  const numbers = [3e38, -3e38, 1e38, 0, ...[0, 1, 2, 3].map((at) => 2 ** 23 + at)];
  const drawn = caseOf('groupNormalization', 1);
  const [step] = programOf(drawn, alone.kernels).steps.filter(({ target }) => target);
  const inputs = [
    hostTensor('float32', [1, 2, 4], numbers),
    hostTensor('float32', [2], [1, 1]),
    hostTensor('float32', [2], [0, 0]),
  ];
  const parameters = inputs.map(({ dtype, shape }) => ({ dtype, shape }));
  const attributes = { axis: 1, groupSize: 1, epsilon: 0 };
  const steps = [{ ...step, attributes, operands: [0, 1, 2], results: parameters.slice(0, 1) }];
  const expected = [numbers.slice(0, 4), numbers.slice(4)].flatMap((group) => {
    const centered = group.map((x) => x - group.reduce((a, b) => a + b) / 4);
    return centered.map((x) => (2 * x) / Math.hypot(...centered));
  });
  expectClose(await run(alone, { sizeCount: 0, parameters, steps, outputs: [3] }, inputs), {
    0: hostTensor('float32', [1, 2, 4], expected),
  });
});
