import { hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { connect, stablehlo } from './programs.js';

const BASES = [0n, 1n, -1n, 2n, 3n, -5n];
const EXPONENTS = [0n, 1n, 63n, 64n, 65n, 127n, 4096n, 4097n, -1n, -2n, -64n];

test.for([
  ['int8', 'i8', 8],
  ['uint16', 'ui16', 16],
  ['int32', 'i32', 32],
  ['int64', 'i64', 64],
] as const)('a power of %s reads all of its exponent', async ([dtype, element, bits]) => {
  const wrapped = (x: bigint) => BigInt[dtype.startsWith('u') ? 'asUintN' : 'asIntN'](bits, x);
  const pairs = BASES.flatMap((base) => EXPONENTS.map((times) => [base, times].map(wrapped)));
  const powers = pairs.map(([base, times]) => {
    if (times >= 0n) return wrapped(base ** times);
    return base * base === 1n ? base ** -times : 0n;
  });
  const type = `tensor<${pairs.length}x${element}>`;
  // XLA fuses the second power with the sum after it.
  const source = `func.func @main(%a: ${type}, %b: ${type}, %c: ${type}) -> (${type}, ${type}) {
    %alone = stablehlo.power %a, %b : ${type}
    %fused = stablehlo.power %c, %b : ${type}
    %sum = stablehlo.add %fused, %b : ${type}
    return %alone, %sum : ${type}, ${type}
  }`;
  const executable = await (await connect()).compile(stablehlo(source));
  const inputs = [0, 1, 0].map((side) =>
    hostTensor(
      dtype,
      [pairs.length],
      pairs.map((pair) => (bits === 64 ? pair[side] : Number(pair[side]))),
    ),
  );
  const outputs = await executable.run(inputs);
  const results = await Promise.all(outputs.map(async (x) => Array.from(await x.read(), BigInt)));
  expect(results).toEqual([powers, powers.map((x, at) => wrapped(x + pairs[at][1]))]);
});
