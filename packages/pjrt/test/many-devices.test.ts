import { hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { connect, floats, NEGATE, stablehlo } from './programs.js';

/** Gives each replica the sum of all inputs, and its own number. */
const sumOver = (replicas) =>
  stablehlo(`func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<ui32>) {
    %sum = "stablehlo.all_reduce"(%x) ({
      ^bb0(%a: tensor<f32>, %b: tensor<f32>):
        %c = stablehlo.add %a, %b : tensor<f32>
        stablehlo.return %c : tensor<f32>
    }) {replica_groups = dense<[[${[...Array(replicas).keys()]}]]> : tensor<1x${replicas}xi64>}
      : (tensor<2xf32>) -> tensor<2xf32>
    %id = stablehlo.replica_id : tensor<ui32>
    return %sum, %id : tensor<2xf32>, tensor<ui32>
  }`);

const POSITION = stablehlo(`func.func @main()
  -> (tensor<ui32> {mhlo.sharding = "{manual}"}, tensor<ui32> {mhlo.sharding = "{manual}"}) {
  %replica = stablehlo.replica_id {mhlo.sharding = "{manual}"} : tensor<ui32>
  %partition = stablehlo.partition_id {mhlo.sharding = "{manual}"} : tensor<ui32>
  return %replica, %partition : tensor<ui32>, tensor<ui32>
}`);

const x = floats([2], [1, -2]);
const valuesOf = (lists) => lists.map((list) => list.flatMap((tensor) => [...tensor.readSync()]));
const refusal = (text, code = 'INVALID_ARGUMENT') => ({
  code,
  message: expect.stringContaining(text),
});

test('replicas run together, also on one thread and after a save and a load', async () => {
  const client = await connect({ cpuDevices: 4, threads: 1 });
  const compiled = await client.compile(sumOver(3), { replicas: 3 });
  for (const executable of [compiled, await client.loadExecutable(await compiled.serialize())]) {
    expect(executable.devices).toEqual(client.devices.slice(0, 3));
    const runs = [1, 2, 3].map((by) =>
      executable.runAcross([1, 10, 100].map((value) => [floats([2], [value, by])])),
    );
    for (const [at, run] of runs.entries()) {
      using outputs = await run;
      expect(valuesOf(outputs)).toEqual([0, 1, 2].map((id) => [111, 3 * (at + 1), id]));
      expect(outputs.map(([sum]) => sum.device.id)).toEqual([0, 1, 2]);
    }
  }
  expect(client.devices.map((device) => device.memoryStats().bytesInUse)).toEqual([0, 0, 0, 0]);
});

test('an assignment lists ids by replica, then partition', async () => {
  const client = await connect({ cpuDevices: 6 });
  const deviceAssignment = [
    [5, 0, 3],
    [1, 4, 2],
  ];
  const executable = await client.compile(POSITION, { deviceAssignment });
  expect(executable).toMatchObject({ replicas: 2, partitions: 3 });
  const outputs = await executable.runAcross(executable.devices.map(() => []));
  const assigned = valuesOf(outputs).map(([replica, part]) => deviceAssignment[replica][part]);
  expect(assigned).toEqual(deviceAssignment.flat());
  expect(outputs.map(([replica]) => replica.device.id)).toEqual(assigned);
});

test('a program that is assigned to one device runs only there', async () => {
  const client = await connect({ cpuDevices: 2 });
  const options = { deviceAssignment: [[1]] };
  const executable = await client.compile(NEGATE, options);
  for (const [y] of [
    await executable.run([x]),
    executable.runSync([x]),
    ...(await executable.runAcross([[x]])),
  ]) {
    expect([y.device.id, ...y.readSync()]).toEqual([1, -1, 2]);
  }
  const elsewhere = await client.tensor(x);
  await expect(executable.run([elsewhere])).rejects.toMatchObject(
    refusal('must be on the device cpu:1'),
  );
  await expect(
    client.compile(NEGATE, { ...options, constants: [elsewhere] }),
  ).rejects.toMatchObject(refusal('the constants are on cpu:0'));
});

test('a shard that is not donated is left alone while the others are', async () => {
  const client = await connect({ cpuDevices: 2 });
  const executable = await client.compile(NEGATE, { replicas: 2, donatable: [0] });
  const [kept, given] = await Promise.all(
    client.devices.map((device) => client.tensor(x, { device })),
  );
  const first = await executable.runAcross([[kept], [given]], { donate: [given] });
  const second = await executable.runAcross(first, { donate: first.flat() });
  expect(valuesOf([[kept], ...second])).toEqual([
    [1, -2],
    [1, -2],
    [1, -2],
  ]);
  await expect(executable.runAcross([[kept], [given]])).rejects.toMatchObject(
    refusal('donated', 'DISPOSED'),
  );
});

test('wrong inputs are refused before any device starts', async () => {
  const client = await connect({ cpuDevices: 2 });
  const executable = await client.compile(sumOver(2), { replicas: 2 });
  const first = await client.tensor(x);
  for (const [inputs, text] of [
    [[[x]], 'an array of 2 lists'],
    [[x, x], 'an array of tensors'],
    [[[x], []], 'takes 1 inputs'],
    [[[first], [first]], 'must be on the device cpu:1, but is on cpu:0'],
    [[[x], [hostTensor('int32', [2], [1, 2])]], 'must be float32 [2]'],
  ]) {
    await expect(executable.runAcross(inputs)).rejects.toMatchObject(refusal(text));
  }
  await expect(executable.run([x])).rejects.toMatchObject(refusal('Call runAcross'));
  expect(() => executable.runSync([x])).toThrow('Call runAcross');
  expect(valuesOf(await executable.runAcross([[first], [x]]))).toEqual([
    [2, -4, 0],
    [2, -4, 1],
  ]);
});

test.for([1, 2, 4])('a collective over 3 replicas does not compile for %d', async (replicas) => {
  const client = await connect({ cpuDevices: 4 });
  await expect(client.compile(sumOver(3), { replicas })).rejects.toMatchObject({
    code: 'COMPILE_FAILED',
  });
});

test('a saved executable needs all of its devices', async () => {
  const wide = await (await connect({ cpuDevices: 3 })).compile(sumOver(3), { replicas: 3 });
  const narrow = await connect({ cpuDevices: 2 });
  await expect(narrow.loadExecutable(await wide.serialize())).rejects.toMatchObject({
    code: 'INCOMPATIBLE_ARTIFACT',
  });
});
