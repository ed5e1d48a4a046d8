import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { hostTensor } from '@tensorport/core';
import { blocking } from '@tensorport/core/backend';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../src/program/json.js';
import { connect, failure } from './clients.js';
import { programs, sizes } from './programs.js';
import { programOf, type Value, Writer } from './writer.js';

function echo(): Writer {
  const writer = new Writer(2);
  writer.parameter('int32', [{ at: 0 }, 2]);
  return writer;
}
const ECHOED: Value = { dtype: 'int32', shape: [{ at: 0 }, 2], index: 1 };
const PAIRS = hostTensor('int32', [2, 2], [1, 2, 3, 4]);

test('each open axis has a name, and an output has the sizes of its run', async () => {
  const writer = echo();
  const flat = writer.step({ kind: 'reshape' }, [ECHOED], { shape: [{ at: 1 }] });
  const executable = await (await connect()).compile(writer.program(flat));
  expect(executable.inputs[1]?.shape).toEqual(['input1_0', 2]);
  expect(executable.outputs[0]?.shape).toEqual(['output0_0']);
  expect((await executable.run([sizes(2, 4), PAIRS]))[0]?.shape).toEqual([4]);

  const refusals: [number[], string, RegExp][] = [
    [[3, 6], 'INVALID_ARGUMENT', /parameter 1 must be int32 \[3, 2\] at these sizes/],
    [[2, 5], 'INVALID_ARGUMENT', /the step reshape: /],
    [[2, -4], 'INVALID_ARGUMENT', /negative size/],
    [[2, 2 ** 62], 'LIMIT_EXCEEDED', /2\^48 elements/],
  ];
  for (const [given, code, message] of refusals) {
    await expect(executable.run([sizes(...given), PAIRS])).rejects.toEqual(failure(code, message));
  }
});

test('an error names the label of its step', async () => {
  const writer = echo();
  const step = { kind: 'slice', starts: [1, 0], steps: [1, 1], label: 'the node "tail"' };
  const executable = await (await connect()).compile(writer.program(writer.step(step, [ECHOED])));
  expect(() => executable.runSync([sizes(2, 0), PAIRS])).toThrow(/: the node "tail": /);
});

const EMPTY = { sizeCount: 0, parameters: [], steps: [], outputs: [] };
const STEP = { kind: 'iota', axis: 0, operands: [], results: [{ dtype: 'int8', shape: [1] }] };
const withStep = (fields: object): object => ({ ...EMPTY, steps: [{ ...STEP, ...fields }] });
const nest = (depth: number, wrap: (inner: object) => object): object =>
  Array.from({ length: depth }).reduce<object>(wrap, EMPTY);

test.for<[string, unknown, RegExp]>([
  ['no object', null, /must be an object/],
  ['no sizes', { ...EMPTY, sizeCount: 1 }, /first parameter must be the sizes/],
  ['an output from nowhere', { ...EMPTY, outputs: [0] }, /outputs must be among the 0 values/],
  ['a step that reads itself', withStep({ operands: [0] }), /operands of step 0/],
  ['an unknown size', withStep({ results: [{ dtype: 'int8', shape: [{ at: 0 }] }] }), /results/],
  ['an unknown kind', withStep({ kind: 'guess' }), /the step guess: .* no such step/],
  ['a wrong attribute', withStep({ axis: 'last' }), /axis must be a whole number/],
  ['too many results', withStep({ results: [...STEP.results, ...STEP.results] }), /must be 1/],
  ['deep attributes', withStep({ extra: nest(100, (inner) => [inner]) }), /64 deep/],
  ['deep bodies', nest(10, (body) => withStep({ kind: 'scan', body })), /8 deep/],
])('a program with %s is refused', async ([, tree, message]) => {
  const compiling = (await connect()).compile(programOf(tree));
  await expect(compiling).rejects.toEqual(failure('COMPILE_FAILED', message));
});

test('a long program loads over many turns of the event loop, and runs', async () => {
  const writer = echo();
  const reverse = { kind: 'slice', starts: [0, 1], steps: [1, -1] };
  const turn = (x: Value): Value => writer.apply('add', writer.step(reverse, [x]), ECHOED);
  const last = Array.from({ length: 10_000 }).reduce(turn, ECHOED);
  const client = await connect();
  let turns = 0;
  const timer = setInterval(() => turns++);
  const executable = await client.compile(writer.program(last)).finally(() => clearInterval(timer));
  expect(turns).toBeGreaterThan(4);
  const [output] = await executable.run([sizes(2, 0), PAIRS]);
  expect(await output?.read()).toEqual(Int32Array.of(15_001, 15_002, 35_003, 35_004));
});

test('long JSON is read as JSON.parse reads it', () => {
  const outcomeOf = (parse: () => unknown): string => {
    try {
      return JSON.stringify(parse());
    } catch (error) {
      return (error as Error).name;
    }
  };
  const filler = '[\\"{,'.repeat(6000);
  const edit = fc.option(fc.tuple(fc.nat(), fc.constantFrom('', ',', '"', '[', ']', '}')));
  const property = fc.property(fc.array(fc.jsonValue(), { maxLength: 4 }), edit, (items, given) => {
    const long = Array.from({ length: 8 }, () => [filler, ...items]).flat();
    let text = JSON.stringify({ items, nested: { items }, long, last: [] }, undefined, 1);
    if (given) {
      const marks = [...text.matchAll(/.(?=\n)/g)];
      const at = marks[given[0] % marks.length]?.index ?? 0;
      text = text.slice(0, at) + given[1] + text.slice(at + 1);
    }
    const expected = outcomeOf(() => JSON.parse(text));
    return outcomeOf(() => blocking(parseJson(text))) === expected;
  });
  fc.assert(property, { seed: 19, numRuns: 100 });
});

test('StableHLO is refused with the backends that take it', async () => {
  const compiling = (await connect()).compile({ format: 'stablehlo', source: '' });
  await expect(compiling).rejects.toEqual(failure('UNSUPPORTED', /createClient\('pjrt'\)/));
});

test('a saved program opens with any instruction set, unless it needs a kernel', async () => {
  const [best, plain] = [await connect(), await connect({ kernels: 'baseline' })];
  const saved = await (await best.compile(programs.identity('int32', [2, 2]))).serialize();
  const [output] = await (await plain.loadExecutable(saved)).run([PAIRS]);
  expect(await output?.read()).toEqual(PAIRS.data);

  const writer = new Writer();
  const operands = [[1, 1], [1, 1, 1, 1], [1]].map((shape) => writer.parameter('float32', shape));
  const attributes = { activation: 0, sizes: [1], strides: [1], dilations: [1] };
  const product = writer.step({ kind: 'kernel', target: 'dense', attributes }, operands);
  const fused = await (await best.compile(writer.program(product))).serialize();
  await best.loadExecutable(fused);
  await expect((await connect({ kernels: 'none' })).loadExecutable(fused)).rejects.toEqual(
    failure('INCOMPATIBLE_ARTIFACT', /needs dense \(float32 by float32 in panels of/),
  );
});

test('the sample of version 1 runs', async () => {
  // Users keep such files, so every later release must open this one. Never write it again.
  const saved = readFileSync(new URL('samples/version-1.bin', import.meta.url));
  const square = await (await connect()).loadExecutable(saved);
  const [y] = await square.run([hostTensor('int64', [1], [2]), hostTensor('float32', [2], [2, 3])]);
  expect(await y?.read()).toEqual(Float32Array.of(4, 9));
});

test('a saved program of another version is refused', async () => {
  const client = await connect();
  const saved = Buffer.from(await (await client.compile(programOf(EMPTY))).serialize());
  saved.writeUInt32LE(2, 48 + saved.readUInt32LE(44));
  createHash('sha256').update(saved.subarray(44)).digest().copy(saved, 12);
  await expect(client.loadExecutable(saved)).rejects.toEqual(
    failure('INCOMPATIBLE_ARTIFACT', /steps of version 2/),
  );
});

test('an unknown option or build is refused', async () => {
  for (const options of [{ plugin: 'cpu' }, { kernels: 'mmx' }]) {
    await expect(connect(options as object)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  }
});
