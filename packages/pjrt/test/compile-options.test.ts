import { expect, test } from 'vitest';
import { overridesFor, withoutRefused } from '../src/compile-options.js';
import { connect, floats, floatType, NEGATE, stablehlo } from './programs.js';

const PRODUCT = stablehlo(`
  func.func @main(%a: ${floatType([8, 16])}, %b: ${floatType([16, 4])}) -> ${floatType([8, 4])} {
    %c = stablehlo.dot %a, %b : (${floatType([8, 16])}, ${floatType([16, 4])}) -> ${floatType([8, 4])}
    return %c : ${floatType([8, 4])}
  }`);

test('an override of ours that a plugin does not know is singled out', async () => {
  const client = await connect();
  const overrides = { ...overridesFor('cpu'), xla_cpu_retired_option: true };
  const { detail } = await client.compile(NEGATE, { overrides }).catch((error) => error);
  const message = detail.slice(detail.indexOf('No such'));
  expect(withoutRefused(overrides, message)).toEqual(overridesFor('cpu'));
  expect(withoutRefused(overridesFor('cpu'), message)).toBeUndefined();
});

test('overrides reach the compiler', async () => {
  const client = await connect();
  const maximum =
    stablehlo(`func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
    %c = stablehlo.maximum %a, %b : tensor<2xf32>
    return %c : tensor<2xf32>
  }`);
  const countNaNs = async (isFast) => {
    const overrides = {
      xla_cpu_enable_fast_min_max: isFast,
      xla_backend_optimization_level: 2,
      xla_disable_hlo_passes: 'cse',
    };
    const executable = await client.compile(maximum, { overrides });
    const [c] = await executable.run([floats([2], [Number.NaN, 1]), floats([2], [1, Number.NaN])]);
    return (await c.read()).filter(Number.isNaN).length;
  };
  expect(await countNaNs(false)).toBe(2);
  expect(await countNaNs(true)).toBeLessThan(2);
});

test.for([
  [{ replica: 2 }, '"replica" is not an option'],
  [{ replicas: 0 }, 'replicas must be a positive integer'],
  [{ partitions: '2' }, 'partitions must be a positive integer'],
  [{ replicas: 3 }, 'need 3 devices, but the client has 2'],
  [{ replicas: 2, partitions: 2 }, 'need 4 devices'],
  [{ spmd: 1 }, 'spmd must be a boolean'],
  [{ deviceAssignment: [0] }, 'a list of device ids for each replica'],
  [{ deviceAssignment: [] }, '1 lists of 1 device ids'],
  [{ deviceAssignment: [[0], []] }, '2 lists of 1 device ids'],
  [{ deviceAssignment: [[7]] }, 'one of 0, 1'],
  [{ deviceAssignment: [[1], [1]] }, 'not used twice'],
  [{ overrides: [] }, 'overrides must be an object'],
  [{ overrides: { xla_cpu_enable_fast_math: null } }, 'a string, a number or a boolean'],
  [{ overrides: { xla_cpu_enable_fast_math: 'perhaps' } }, 'xla_cpu_enable_fast_math is refused'],
  [{ overrides: { xla_cpu_enable_fast_math: 0.5 } }, 'xla_cpu_enable_fast_math is refused'],
  [{ overrides: { xla_cpu_prefer_vector_width: true } }, 'vector_width is refused'],
  [{ overrides: { xla_dump_to: 3 } }, 'xla_dump_to is refused'],
  [{ overrides: { xla_nothing: true } }, 'overrides.xla_nothing is refused'],
])('%j is INVALID_ARGUMENT', async ([options, text]) => {
  const client = await connect({ cpuDevices: 2 });
  await expect(client.compile(NEGATE, options)).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringContaining(text),
  });
});

test('an executable describes itself, also once it is saved and loaded', async () => {
  const client = await connect();
  const compiled = await client.compile(PRODUCT);
  for (const executable of [compiled, await client.loadExecutable(await compiled.serialize())]) {
    expect(executable).toMatchObject({ replicas: 1, partitions: 1, devices: [] });
    expect(executable.fingerprint).toMatch(/^\w+$/);
    expect((await executable.costAnalysis()).flops).toBe(2 * 8 * 16 * 4);
    expect(await executable.memoryStats()).toMatchObject({
      argumentBytes: 4 * (8 * 16 + 16 * 4),
      outputBytes: 4 * 8 * 4,
      aliasedBytes: 0,
    });
  }
  expect((await client.compile(PRODUCT)).fingerprint).toBe(compiled.fingerprint);
  expect((await client.compile(NEGATE)).fingerprint).not.toBe(compiled.fingerprint);
  compiled.dispose();
  await expect(compiled.costAnalysis()).rejects.toMatchObject({ code: 'DISPOSED' });
});

test('a raw executable runs in another client', async () => {
  const source = await (await (await connect()).compile(NEGATE)).serializeRaw();
  const loaded = await (await connect()).compile({ format: 'pjrt-executable', source });
  expect(loaded.runSync([floats([2], [1, -2])])[0].readSync()).toEqual(Float32Array.of(-1, 2));
});
