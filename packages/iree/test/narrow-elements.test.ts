import { createClient, hostTensor, toFloat32 } from '@tensorport/core';
import { mlirType } from '@tensorport/core/backend';
import { expect, test } from 'vitest';
import iree from '../src/index.js';
import { whyNoDevice } from './programs.js';

const DTYPES = ['bool', 'int8', 'uint16', 'float8e4m3fn', 'float16', 'bfloat16'];

test('on Vulkan, narrow tensors that end inside a word keep every element', async ({ skip }) => {
  const obstacle = await whyNoDevice('vulkan');
  skip(obstacle !== undefined, obstacle);
  const values = [1, 0, 1, 1, 0, 1, 1];
  const typeOf = (dtype) => mlirType({ dtype, shape: [values.length] });
  const [floats, types] = [typeOf('float32'), DTYPES.map(typeOf)];
  const source = `func.func @main(%f: ${floats}, ${types.map((type, at) => `%x${at}: ${type}`)})
      -> (${types.map((type) => [type, floats])}) {
    ${types
      .map(
        (type, at) => `%n${at} = stablehlo.convert %f : (${floats}) -> ${type}
        %w${at} = stablehlo.convert %x${at} : (${type}) -> ${floats}`,
      )
      .join('\n')}
    return ${types.map((_, at) => `%n${at}, %w${at}`)} : ${types.map((type) => [type, floats])}
  }`;

  await using client = await createClient(iree, { driver: 'vulkan' });
  using program = await client.compile({ format: 'stablehlo', source });
  const inputs = ['float32', ...DTYPES].map((dtype) => hostTensor(dtype, [values.length], values));
  using outputs = await program.run(inputs);
  for (const output of outputs) {
    const { dtype, shape } = output;
    expect([dtype, ...toFloat32({ dtype, shape, data: await output.read() })]).toEqual([
      dtype,
      ...values,
    ]);
  }
});
