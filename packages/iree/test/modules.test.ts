import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hostTensor } from '@tensorport/core';
import { describe, expect, test } from 'vitest';
import { compileRaw, connect, failure, floats, scratch, valuesOf } from './programs.js';

const vmfb = compileRaw(`
  util.global private mutable @state = dense<0.0> : tensor<4xf32>

  func.func @accumulate(%x: tensor<4xf32>) -> tensor<4xf32> {
    %old = util.global.load @state : tensor<4xf32>
    %new = arith.addf %old, %x : tensor<4xf32>
    util.global.store %new, @state : tensor<4xf32>
    return %new : tensor<4xf32>
  }
  func.func @set(%x: tensor<4xf32>) {
    util.global.store %x, @state : tensor<4xf32>
    return
  }
  func.func @patch(%x: tensor<1xf32>) -> tensor<4xf32> {
    %old = util.global.load @state : tensor<4xf32>
    %new = tensor.insert_slice %x into %old[1] [1] [1] : tensor<1xf32> into tensor<4xf32>
    util.global.store %new, @state : tensor<4xf32>
    return %new : tensor<4xf32>
  }
  func.func @overwrite(%x: tensor<4xf32>, %y: tensor<1xf32>) -> tensor<4xf32> {
    %z = tensor.insert_slice %y into %x[1] [1] [1] : tensor<1xf32> into tensor<4xf32>
    return %z : tensor<4xf32>
  }
  func.func @twice(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    return %x, %x : tensor<4xf32>, tensor<4xf32>
  }
  func.func @table() -> tensor<4xf32> {
    %table = arith.constant dense<[2.0, 3.0, 5.0, 7.0]> : tensor<4xf32>
    return %table : tensor<4xf32>
  }
  func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
    %sum = arith.addf %a, %b : tensor<?xf32>
    return %sum : tensor<?xf32>
  }
  func.func @scalars(%n: i32, %x: f32, %big: i64, %flag: i1) -> (i1, i64, f32, i32) {
    %square = arith.muli %n, %n : i32
    return %flag, %big, %x, %square : i1, i64, f32, i32
  }
  func.func @list(%items: !util.list<i32>) { return }`);

/** Spares a load the trial runs. */
const NAMED = { shapes: { add: [['n'], ['n']] } };

describe.for(['local-task', 'local-sync'] as const)('on %s', (driver) => {
  const load = async (options: object = NAMED) =>
    (await connect({ driver })).loadModule(vmfb, options);

  test('functions share state, and earlier outputs keep their values', async () => {
    const module = await load();
    await module.executable('set').run([floats(1, 2, 3, 4)]);
    const first = await module.executable('patch').run([floats(8)]);
    const second = module.executable('patch').runSync([floats(9)]);
    expect(valuesOf([...first, ...second])).toEqual([
      [1, 8, 3, 4],
      [1, 9, 3, 4],
    ]);
    expect(valuesOf((await load()).executable('patch').runSync([floats(5)]))).toEqual([
      [0, 5, 0, 0],
    ]);
  });

  test('calls never overlap, blocking ones included', async () => {
    const accumulate = (await load()).executable('accumulate');
    const pending = [];
    const totals = [];
    for (let round = 0; round < 100; round++) {
      pending.push(accumulate.run([floats(1, 1, 1, 1)]));
      totals.push(accumulate.runSync([floats(1, 1, 1, 1)]));
      await new Promise(setImmediate);
    }
    const seen = valuesOf([...totals, ...(await Promise.all(pending))].flat()).map(
      ([total]) => total,
    );
    expect(seen.sort((a, b) => a - b)).toEqual(Array.from({ length: 200 }, (_, at) => at + 1));
  });

  test('an input is unchanged, even one that becomes state', async () => {
    const client = await connect({ driver });
    const module = await client.loadModule(vmfb);
    const x = await client.tensor(floats(1, 2, 3, 4));
    expect(valuesOf(await module.executable('overwrite').run([x, floats(9)]))).toEqual([
      [1, 9, 3, 4],
    ]);
    await module.executable('set').run([x]);
    await module.executable('patch').run([floats(8)]);
    expect(valuesOf([x])).toEqual([[1, 2, 3, 4]]);
  });

  test("donating an output spares its twin, and the module's constants", async () => {
    const module = await load();
    const [a, b] = await module.executable('twice').run([floats(1, 2, 3, 4)]);
    const [table] = await module.executable('table').run([]);
    for (const x of [a, table])
      await module.executable('overwrite').run([x, floats(9)], { donate: [x] });
    const [again] = await module.executable('table').run([]);
    module.dispose();
    expect(valuesOf([b, again])).toEqual([
      [1, 2, 3, 4],
      [2, 3, 5, 7],
    ]);
  });

  test('dynamic sizes vary from run to run', async () => {
    const add = (await load()).executable('add');
    expect(valuesOf(await add.run([floats(1, 2, 3), floats(10, 20, 30)]))).toEqual([[11, 22, 33]]);
    expect(add.runSync([floats(1), floats(2)])).toMatchObject([{ shape: [1] }]);
    expect(add.runSync([floats(), floats()])).toMatchObject([{ shape: [0] }]);
  });

  test('sizes that disagree are refused, unless they have different names', async () => {
    const long = hostTensor('float32', [2 ** 22], new Float32Array(2 ** 22).fill(1));
    const add = (await load({})).executable('add');
    const free = (await load({ shapes: { add: [['m'], ['n']] } })).executable('add');
    for (const inputs of [
      [long, floats(1)],
      [floats(1), long],
    ]) {
      await expect(add.run(inputs)).rejects.toEqual(failure('INVALID_ARGUMENT', /4194304/));
      // The short one is followed by zeros.
      const sum = await (await free.run(inputs))[0].read();
      expect(sum.findLastIndex((value) => value !== 1)).toBe(0);
    }
    const named = (await load()).executable('add');
    await expect(named.run([long, floats(1)])).rejects.toEqual(
      failure('INVALID_ARGUMENT', /size n is/),
    );
  });
});

test('functions are listed with their signatures', async () => {
  const { functions } = await (await connect()).loadModule(vmfb);
  expect(functions).toHaveLength(9);
  expect(functions.find(({ name }) => name === 'overwrite')).toMatchObject({
    signature: expect.stringContaining('tensor<1xf32>'),
    inputs: [
      { dtype: 'float32', shape: [4] },
      { dtype: 'float32', shape: [1] },
    ],
    outputs: [{ dtype: 'float32', shape: [4] }],
  });
});

test('a scalar is a tensor of no dimensions', async () => {
  const module = await (await connect()).loadModule(vmfb);
  const outputs = await module
    .executable('scalars')
    .run([
      hostTensor('int32', [], [-7]),
      hostTensor('float32', [], [1.5]),
      hostTensor('int64', [], [2n ** 40n]),
      hostTensor('bool', [], [1]),
    ]);
  expect(valuesOf(outputs)).toEqual([[1], [2n ** 40n], [1.5], [49]]);
});

test('what cannot be run is named', async () => {
  const client = await connect();
  const module = await client.loadModule(vmfb);
  expect(() => module.executable('list')).toThrow(failure('UNSUPPORTED', /"input0".*util\.list/));
  expect(() => module.executable('main')).toThrow(failure('NOT_FOUND', /"accumulate", "set"/));
  await expect(client.compile({ format: 'vmfb', source: vmfb })).rejects.toEqual(
    failure('NOT_FOUND', /"main".*"accumulate"/),
  );
  await expect(client.loadModule(vmfb, { shapes: { set: [['n']] } })).rejects.toEqual(
    failure('INVALID_ARGUMENT', /shapes\["set"\]\[0\]/),
  );
});

test('a module comes from a path or a URL, and only a whole one loads', async () => {
  const client = await connect();
  const path = join(scratch(), 'module.vmfb');
  await expect(client.loadModule(path)).rejects.toEqual(failure('NOT_FOUND', /module\.vmfb/));
  writeFileSync(path, vmfb);
  for (const source of [path, pathToFileURL(path)]) {
    expect((await client.loadModule(source)).functions).toHaveLength(9);
  }
  await expect(client.loadModule(vmfb.subarray(0, -300))).rejects.toEqual(
    failure('INCOMPATIBLE_ARTIFACT', /cut short/),
  );
});

test('disposal lets a run finish, and refuses the next', async () => {
  const module = await (await connect()).loadModule(vmfb);
  const table = module.executable('table');
  const running = table.run([]);
  module.dispose();
  expect(valuesOf(await running)).toEqual([[2, 3, 5, 7]]);
  expect(() => table.runSync([])).toThrow(failure('DISPOSED', /executable/));
  expect(() => module.executable('table')).toThrow(failure('DISPOSED', /module/));
});

test('compile takes one function of a module, with constants', async () => {
  const client = await connect();
  const constants = [await client.tensor(floats(1, 2, 3, 4)), await client.tensor(floats(9))];
  const executable = await client.compile(
    { format: 'vmfb', source: vmfb },
    { entryPoint: 'overwrite', constants },
  );
  const loaded = await client.loadExecutable(await executable.serialize(), { constants });
  expect(valuesOf([...executable.runSync([]), ...loaded.runSync([]), constants[0]])).toEqual([
    [1, 9, 3, 4],
    [1, 9, 3, 4],
    [1, 2, 3, 4],
  ]);
});
