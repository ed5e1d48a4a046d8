import { createClient, hostTensor, TensorportError } from '@tensorport/core';
import cuda from '@tensorport/cuda';
import { POOLING } from './pooling.js';

async function main(): Promise<void> {
  await using client = await createClient(cuda);
  using pool = await client.compile(POOLING);

  // Two texts of three tokens and of one. In an app, these are a model's output, already on the GPU.
  using states = await client.tensor(
    hostTensor('float32', [2, 3, 2], [1, 1, 2, 4, 6, 7, 0, -5, 9, 9, 9, 9]),
  );
  using outputs = await pool.run([states, hostTensor('int64', [2, 3], [1, 1, 1, 1, 0, 0])]);
  for (const offset of [0, 2]) {
    const vector = await outputs[0]?.as('float32').read({ offset, length: 2 });
    console.log(Array.from(vector ?? [], (value) => value.toFixed(2)).join(' '));
  }
}

try {
  await main();
} catch (error) {
  if (!(error instanceof TensorportError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
