import { hostTensor } from '@tensorport/core';
import { expect, test, vi } from 'vitest';
import { compileRaw, connect, failure, valuesOf } from './programs.js';

// As in a container, the system grants more than the process may fill. The addon asks as it loads.
vi.spyOn(process, 'constrainedMemory').mockReturnValue(2 ** 28);

// Only a run knows how much either function takes. The region keeps the compiler from folding it.
const ONES = `
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %count = tensor.extract %n[%zero] : tensor<1xi64>
  %size = arith.index_cast %count : i64 to index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %ones = flow.dispatch.region -> (tensor<?xi32>{%size}) {
    %filled = linalg.fill ins(%one : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
    flow.return %filled : tensor<?xi32>
  }`;

const SOURCES = {
  output: `func.func @main(%n: tensor<1xi64>) -> tensor<?xi32> {${ONES}
    return %ones : tensor<?xi32>
  }`,
  temporary: `func.func @main(%n: tensor<1xi64>) -> tensor<1xi32> {${ONES}
    %first = tensor.extract_slice %ones[0] [1] [1] : tensor<?xi32> to tensor<1xi32>
    %square = arith.muli %first, %first : tensor<1xi32>
    return %square : tensor<1xi32>
  }`,
};

const count = (value: number) => hostTensor('int64', [1], [value]);

test.for(['output', 'temporary'] as const)(
  'a dynamic %s larger than memory is refused, and the executable goes on',
  async (kind) => {
    const source = compileRaw(SOURCES[kind]);
    for (const driver of ['local-task', 'local-sync'] as const) {
      const client = await connect({ driver });
      const executable = await client.compile({ format: 'vmfb', source });
      await expect(executable.run([count(2 ** 27)]), driver).rejects.toEqual(
        failure('OUT_OF_MEMORY', /this process can have 268435456/),
      );
      expect(valuesOf(await executable.run([count(1)])), driver).toEqual([[1]]);
    }
  },
);

test('the temporaries of a compiled program need room, also once it is saved', async () => {
  const [wide, square] = ['tensor<4096x1xf32>', 'tensor<4096x4096xf32>'];
  const source = `func.func @main(%x: ${wide}) -> ${wide} {
    %outer = stablehlo.dot_general %x, %x, contracting_dims = [1] x [1] : (${wide}, ${wide}) -> ${square}
    %kept = stablehlo.optimization_barrier %outer : ${square}
    %y = stablehlo.dot_general %kept, %x, contracting_dims = [1] x [0] : (${square}, ${wide}) -> ${wide}
    return %y : ${wide}
  }`;
  const client = await connect();
  const compiled = await client.compile({ format: 'stablehlo', source });
  const loaded = await client.loadExecutable(await compiled.serialize());
  const x = hostTensor('float32', [4096, 1], new Float32Array(4096).fill(1));
  const held = await client.buffer(200 * 2 ** 20);
  for (const executable of [compiled, loaded]) {
    expect(() => executable.runSync([x])).toThrow(/OUT_OF_MEMORY: the run needs/);
  }
  held.dispose();
  expect(valuesOf(await loaded.run([x]))).toEqual([Array(4096).fill(4096)]);
});
