// The app, which needs only @tensorport/core and @tensorport/iree.

import { createClient, hostTensor, TensorportError } from '@tensorport/core';
import iree from '@tensorport/iree';

async function lengthOf(path: string, values: readonly number[]): Promise<number | undefined> {
  await using client = await createClient(iree, { driver: 'local-sync' });
  using module = await client.loadModule(path);
  const vector = hostTensor('float32', [values.length], values);
  using outputs = await module.executable('length').run([vector]);
  return (await outputs[0]?.as('float32').read())?.[0];
}

const [path = 'length.vmfb', ...numbers] = process.argv.slice(2);
try {
  console.log(String(await lengthOf(path, numbers.length > 0 ? numbers.map(Number) : [3, 4])));
} catch (error) {
  if (!(error instanceof TensorportError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
