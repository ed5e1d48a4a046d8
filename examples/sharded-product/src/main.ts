import { createClient, type HostTensor, type Tensor } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import { matrixOf, multiply, toTensor } from './matrix.js';
import { COLUMNS, DEPTH, DEVICES, program, ROWS, SLICE } from './program.js';

// Sums of small integers are exact in float32, in whatever order the devices add them.
const left = matrixOf(ROWS, DEPTH, (row, k) => row + k);
const right = matrixOf(DEPTH, COLUMNS, (k, column) => k - column);

/** Some columns of the left matrix, and the rows of the right one that they meet. */
function slicesOf(replica: number): HostTensor[] {
  const [start, end] = [replica * SLICE, (replica + 1) * SLICE];
  return [left.map((row) => row.slice(start, end)), right.slice(start, end)].map(toTensor);
}

await using client = await createClient(pjrt, { cpuDevices: DEVICES });
using executable = await client.compile(program, { replicas: DEVICES });
using outputs = await executable.runAcross(
  executable.devices.map((_, replica) => slicesOf(replica)),
);

const expected = multiply(left, right);
for (const product of outputs.flat() as Tensor<'float32'>[]) {
  const values = (await product.read()).join(' ');
  if (values !== expected.flat().join(' ')) {
    throw new Error(`Device ${product.device.id} has a wrong product: ${values}.`);
  }
  console.log(`Device ${product.device.id} agrees with plain arithmetic.`);
}

console.log(`\n[${ROWS}, ${DEPTH}] × [${DEPTH}, ${COLUMNS}] =`);
for (const row of expected) {
  console.log(row.map((value) => String(value).padStart(5)).join(''));
}
