import { expect, test, vi } from 'vitest';
import { connect, floats, NEGATE, stablehlo } from './programs.js';

// As in a container, the system grants more than the process may fill. The addon asks as it loads.
vi.spyOn(process, 'constrainedMemory').mockReturnValue(2 ** 28);

const LARGE = 'tensor<134217728xf32>';

const LARGE_TEMPORARY = stablehlo(`func.func @main(%x: tensor<f32>) -> tensor<1xf32> {
  %wide = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<f32>) -> ${LARGE}
  %steps = stablehlo.iota dim = 0 : ${LARGE}
  %scaled = stablehlo.multiply %wide, %steps : ${LARGE}
  %sorted = "stablehlo.sort"(%scaled) ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) {dimension = 0 : i64} : (${LARGE}) -> ${LARGE}
  %y = stablehlo.slice %sorted [5:6] : (${LARGE}) -> tensor<1xf32>
  return %y : tensor<1xf32>
}`);

test('a run whose temporaries are larger than memory is refused, and the client goes on', async () => {
  const client = await connect();
  const executable = await client.compile(LARGE_TEMPORARY);
  await expect(executable.run([floats([], [1])])).rejects.toMatchObject({
    code: 'OUT_OF_MEMORY',
    message: expect.stringMatching(/the run needs \d+ bytes, but this process can have 268435456/),
  });
  const [negated] = await (await client.compile(NEGATE)).run([floats([2], [1, 2])]);
  expect([...(await negated.read())]).toEqual([-1, -2]);
});
