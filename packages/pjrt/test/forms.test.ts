// A program means the same, or is refused the same, in each form that MLIR writes.

import { hostTensor } from '@tensorport/core';
import { FORMS, inEveryForm } from '@tensorport/jax-programs';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { connect, floats, stablehlo } from './programs.js';

/** The first run installs JAX. */
const FIRST_RUN_TIMEOUT = 600_000;
const T = 'tensor<2xf32>';

const calling = (name: string, callee: string) => `func.func ${name}(%x: ${T}) -> ${T} {
  %y = call ${callee}(%x) : (${T}) -> ${T}
  return %y : ${T}
}\n`;
const returning = (name: string) => `func.func ${name}(%x: ${T}) -> ${T} { return %x : ${T} }\n`;

const collective = (operation: string, attributes = '') => `module attributes {${attributes}} {
  func.func @main(%x: ${T}) -> ${T} {
    %y = ${operation} : (${T}) -> ${T}
    return %y : ${T}
  }
}`;
const ADDITION = `({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  })`;
const sum = (groups: string) =>
  `"stablehlo.all_reduce"(%x) ${ADDITION} {replica_groups = ${groups}}`;
const sliding = (size: number) => `func.func @main(%x: tensor<4xf32>) -> tensor<${4 - size}xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %y = "stablehlo.reduce_window"(%x, %zero) ${ADDITION}
    {window_dimensions = array<i64: ${size}>, padding = dense<[[-1, 0]]> : tensor<1x2xi64>}
    : (tensor<4xf32>, tensor<f32>) -> tensor<${4 - size}xf32>
  return %y : tensor<${4 - size}xf32>
}`;
const PAIR = 'dense<[[0, 1]]> : tensor<1x2xi64>';

/** Each type with a pair of constants, of which the first is the less. */
const ORDERED = [
  ['i4', -1, 1],
  ['i8', -1, 1],
  ['i16', -1, 1],
  ['i32', -1, 1],
  ['i64', -1, 1],
  ['ui8', 1, 255],
  ['f32', '-1.0', '1.0'],
  ['i1', false, true],
] as const;
const COMPARISONS = ORDERED.flatMap(([element, less, greater], at) =>
  ['LT', 'GE'].map((direction) => {
    const [name, type] = [`%${direction}${at}`, `tensor<${element}>`];
    const order = direction === 'GE' && element === 'i32' ? ', NOTYPE' : '';
    return `${name}a = stablehlo.constant dense<${less}> : ${type}
      ${name}b = stablehlo.constant dense<${greater}> : ${type}
      ${name} = stablehlo.compare ${direction}, ${name}a, ${name}b${order} {my.note = "a"}
        : (${type}, ${type}) -> tensor<i1>`;
  }),
);
const FLAGS = Array(COMPARISONS.length + 2).fill('tensor<i1>');

const TEXTS = {
  comparisons: `func.func @main(%choice: tensor<i1>) -> (${FLAGS}) {
    ${COMPARISONS.join('\n')}
    %nested = "stablehlo.if"(%choice) ({
      %negated = stablehlo.negate %LT3b : tensor<i32>
      %inner = stablehlo.compare LT, %negated, %LT3b : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %inner : tensor<i1>
    }, {
      stablehlo.return %choice : tensor<i1>
    }) : (tensor<i1>) -> tensor<i1>
    %sum = stablehlo.add %LT7b, %GE7b : tensor<i1>
    return ${ORDERED.map((_, at) => `%LT${at}, %GE${at}`)}, %nested, %sum : ${FLAGS}
  }`,
  cropping: `func.func @main(%x: tensor<1x2x3x1xf32>, %k: tensor<1x2x1x1xf32>) -> tensor<1x2x2x1xf32> {
    %y = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
      window = {pad = [[0, 0], [-1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x2x3x1xf32>, tensor<1x2x1x1xf32>) -> tensor<1x2x2x1xf32>
    return %y : tensor<1x2x2x1xf32>
  }`,
  plain: `func.func @main(%a: ${T}, %b: ${T}) -> ${T} {
    %c = call @subtract(%a, %b) : (${T}, ${T}) -> ${T}
    return %c : ${T}
  }
  func.func private @subtract(%a: ${T}, %b: ${T}) -> ${T} {
    %c = stablehlo.subtract %a, %b : ${T}
    return %c : ${T}
  }`,
  annotated: `func.func @main(%a: ${T} {my.note = "a"}, %b: ${T} {my.note = "b"}) -> ${T} {
    %c = stablehlo.subtract %a, %b : ${T}
    return %c : ${T}
  }`,
  windowOfOne: sliding(1),
  windowOfTwo: sliding(2),
  sum: collective(sum(PAIR)),
  sumOfOne: collective(sum('dense<0> : tensor<1x1xi64>')),
  sumOfAll: collective(sum('dense<> : tensor<0x0xi64>'), 'mhlo.num_replicas = 2 : i32'),
  permutation: collective(`"stablehlo.collective_permute"(%x) {source_target_pairs = ${PAIR}}`),
  exchange: collective(`"stablehlo.all_to_all"(%x) {split_dimension = 0, concat_dimension = 0,
    split_count = 2, replica_groups = ${PAIR}}`),
  recursive: calling('@main', '@main'),
  mutual: calling('@main', '@f') + calling('private @f', '@g') + calling('private @g', '@f'),
  uncalled: returning('@main') + calling('@f', '@f'),
  bodiless: `func.func private @f(${T}) -> ${T}\n${calling('@main', '@f')}`,
  deep:
    calling('@main', '@f0') +
    Array.from({ length: 255 }, (_, at) => calling(`private @f${at}`, `@f${at + 1}`)).join('') +
    returning('private @f255'),
};

const obstacle = await whyPythonCannotRun();
let programs: Awaited<ReturnType<typeof inEveryForm<keyof typeof TEXTS>>>;

beforeAll(async () => {
  if (!obstacle) programs = await inEveryForm(TEXTS);
}, FIRST_RUN_TIMEOUT);
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

describe.for(FORMS)('as %s', (form) => {
  const program = (name: keyof typeof TEXTS) => stablehlo(programs[name][form]);

  test('comparisons with no compare_type, and sums, fold as their elements require', async () => {
    const executable = await (await connect()).compile(program('comparisons'));
    const flags = await executable.run([hostTensor('bool', [], [1])]);
    expect(flags.map((flag) => flag.readSync()[0])).toEqual([
      ...ORDERED.flatMap(() => [1, 0]),
      1,
      1,
    ]);
  });

  test('a convolution with negative padding stays within its row', async () => {
    const executable = await (await connect()).compile(program('cropping'));
    const inputs = [floats([1, 2, 3, 1], [1, 2, 3, 4, 5, 6]), floats([1, 2, 1, 1], [1, 10])];
    expect([...(await (await executable.run(inputs))[0].read())]).toEqual([32, 3, 65, 6]);
  });

  test('so does a window', async () => {
    const executable = await (await connect()).compile(program('windowOfTwo'));
    expect([...executable.runSync([floats([4], [1, 2, 4, 8])])[0].readSync()]).toEqual([6, 12]);
  });

  test('donatable lets an output reuse that input', async () => {
    const client = await connect();
    for (const name of ['plain', 'annotated'] as const) {
      const executable = await client.compile(program(name), { donatable: [1] });
      expect((await executable.memoryStats()).aliasedBytes, name).toBe(8);
      const [a, b] = await Promise.all([5, 3].map((x) => client.tensor(floats([2], [x, x]))));
      const [c] = await executable.run([a, b], { donate: [b] });
      expect([...(await a.read()), ...(await c.read())]).toEqual([5, 5, 2, 2]);
    }
  });

  test('a collective is refused for fewer devices than it was written for', async () => {
    const client = await connect({ cpuDevices: 2 });
    for (const name of ['sum', 'sumOfAll', 'permutation', 'exchange'] as const) {
      await expect(client.compile(program(name)), name).rejects.toMatchObject({
        code: 'COMPILE_FAILED',
        message: expect.stringContaining('has a collective over several devices'),
      });
    }
    const x = floats([2], [1, 2]);
    const [alone] = await (await client.compile(program('sumOfOne'))).run([x]);
    const pair = await client.compile(program('sum'), { replicas: 2 });
    const [[together]] = await pair.runAcross([[x], [x]]);
    expect([...alone.readSync(), ...together.readSync()]).toEqual([1, 2, 2, 4]);
  });

  test.for([
    ['recursive', 'COMPILE_FAILED', '@main -> @main'],
    ['mutual', 'COMPILE_FAILED', '@main -> @f -> @g -> @f'],
    ['uncalled', 'COMPILE_FAILED', '@f -> @f'],
    ['bodiless', 'COMPILE_FAILED', '@f has no body'],
    ['windowOfOne', 'UNSUPPORTED', 'reduce_window'],
    ['deep', 'LIMIT_EXCEEDED', '256 deep'],
  ] as const)('the program called %s is %s', async ([name, code, text]) => {
    await expect((await connect()).compile(program(name))).rejects.toMatchObject({
      code,
      message: expect.stringContaining(text),
    });
  });
});

test('aliases, comments and CHLO hide no comparison', async () => {
  const executable = await (await connect()).compile(
    stablehlo(`!whole = i32
    !scalar = tensor<!whole> // Signed.
    #unordered = #stablehlo<comparison_type NOTYPE>
    func.func @main() -> (tensor<i1>, tensor<i1>, tensor<i1>) {
      %callee = stablehlo.constant dense<-1> : !scalar
      %SIGNED = stablehlo.constant dense<1> : !scalar
      %a = stablehlo.compare LT, %callee, // No: FLOAT.
        %SIGNED : (!scalar, !scalar) -> tensor<i1>
      %b = "stablehlo.compare"(%callee, %SIGNED) {compare_type = #unordered,
        comparison_direction = #stablehlo<comparison_direction LT>} : (!scalar, !scalar) -> tensor<i1>
      %c = chlo.broadcast_compare %callee, %SIGNED
        {comparison_direction = #chlo<comparison_direction LT>} : (!scalar, !scalar) -> tensor<i1>
      return %a, %b, %c : tensor<i1>, tensor<i1>, tensor<i1>
    }`),
  );
  expect(executable.runSync([]).map((flag) => flag.readSync()[0])).toEqual([1, 1, 1]);
});
