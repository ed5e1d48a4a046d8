import { expect, test } from 'vitest';
import { connect, floats, stablehlo } from './programs.js';

/** It asks XLA to write its result over its argument. */
const NEGATE_IN_PLACE = stablehlo(`
  func.func @main(%x: tensor<2xf32> {tf.aliasing_output = 0 : i32}) -> tensor<2xf32> {
    %y = stablehlo.negate %x : tensor<2xf32>
    return %y : tensor<2xf32>
  }`);

const INPUT = floats([2], [1, -2]);
const NEGATED = Float32Array.of(-1, 2);

test('a program that aliases an input changes it only when it is donated', async () => {
  const client = await connect();
  const executable = await client.compile(NEGATE_IN_PLACE);
  const input = await client.tensor(INPUT);
  expect(await (await executable.run([input]))[0].read()).toEqual(NEGATED);
  expect(await input.read()).toEqual(INPUT.data);
  expect(await (await executable.run([input], { donate: [input] }))[0].read()).toEqual(NEGATED);
});

test('a program that aliases a constant leaves it as it was', async () => {
  const client = await connect();
  const constant = await client.tensor(INPUT);
  const executable = await client.compile(NEGATE_IN_PLACE, { constants: [constant] });
  constant.dispose();
  for (let round = 0; round < 2; round++) {
    expect(executable.runSync([])[0].readSync()).toEqual(NEGATED);
  }
});

test('donating a tensor on lent memory leaves the lender as it was', async () => {
  const [lender, borrower] = [await connect(), await connect()];
  const original = await lender.tensor(INPUT);
  const lent = await original.to(borrower.devices[0]);
  const [result] = await (await borrower.compile(NEGATE_IN_PLACE)).run([lent], { donate: [lent] });
  expect(await result.read()).toEqual(NEGATED);
  expect(await original.read()).toEqual(INPUT.data);
});

test('memory that is lent on many times outlives its client', async () => {
  const [first, ...others] = [await connect(), await connect(), await connect()];
  let tensor = await first.tensor(INPUT);
  for (let move = 0; move < 20_000; move++) {
    const moved = await tensor.to(others[move % 2].devices[0]);
    tensor.dispose();
    tensor = moved;
  }
  await first.dispose();
  expect(await tensor.read()).toEqual(INPUT.data);
});

test('an output larger than memory is OUT_OF_MEMORY, and the client works afterwards', async () => {
  const client = await connect();
  const type = 'tensor<8000000x8000000xf32>';
  const executable = await client.compile(
    stablehlo(`func.func @main(%x: tensor<f32>) -> ${type} {
      %y = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<f32>) -> ${type}
      return %y : ${type}
    }`),
  );
  await expect(executable.run([floats([], [1])])).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
  const [result] = await (await client.compile(NEGATE_IN_PLACE)).run([INPUT]);
  expect(await result.read()).toEqual(NEGATED);
});

test('a tensor larger than the caches is read right at any alignment', async () => {
  const client = await connect();
  const data = new Uint32Array(2 ** 23 + 3).map((_, index) => Math.imul(index, 2654435761));
  const bytes = Buffer.from(data.buffer);
  using buffer = await client.buffer(bytes);
  for (const shift of [0, 1, 17]) {
    const into = Buffer.alloc(bytes.length - 5 + shift).subarray(shift);
    expect((await buffer.read({ offset: 5, into })).equals(bytes.subarray(5))).toBe(true);
  }
});
