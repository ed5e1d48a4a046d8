import { hostTensor } from '@tensorport/core';
import { cpuFeatures } from '@tensorport/core/backend';
import { expect, test, vi } from 'vitest';
import { compileModule, compileStableHlo } from '../../src/compile/index.js';
import { connect, failure, floats, scratch, valuesOf, whyNoDevice } from '../programs.js';

const SOURCE = `
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = stablehlo.add %x, %x : tensor<4xf32>
    return %y : tensor<4xf32>
  }`;
const request = { driver: 'local-task', entryPoint: 'main', constants: [] } as const;
const markerIn = (vmfb: Uint8Array) =>
  /tensorport\.features=([^;]*);/.exec(Buffer.from(vmfb).toString('latin1'))?.[1]?.split(',');

test('a module for this CPU needs only features that it has, and records them', async () => {
  const { vmfb, features, writesInputs } = await compileStableHlo(SOURCE, request);
  const present = await cpuFeatures();
  expect(features[0]).toBe(present[0]);
  expect(features.length).toBeGreaterThan(1);
  expect(present).toEqual(expect.arrayContaining([...features]));
  expect(markerIn(vmfb)).toEqual(features);
  expect(writesInputs).toBe(false);
});

test.for([
  [
    { triple: 'x86_64-linux-gnu', cpu: 'x86-64-v3' },
    ['linux-x64', 'avx2', 'fma', 'bmi1'],
    'avx512f',
  ],
  [
    { triple: 'x86_64-linux-gnu', cpu: 'znver4' },
    ['linux-x64', 'avx512f', 'avx512_vnni'],
    'amx_tile',
  ],
  [{ triple: 'aarch64-linux-gnu', cpu: 'neoverse-n1' }, ['linux-arm64', 'asimddp'], 'sve'],
] as const)('a module for %o records its features', async ([target, needed, unneeded]) => {
  const features = markerIn(await compileModule(SOURCE, { target }));
  expect(features).toEqual(expect.arrayContaining([...needed]));
  expect(features).not.toContain(unneeded);
});

test("a client's target holds unless a call has one, and the cache tells targets apart", async () => {
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', scratch());
  const run = async (clientOptions, options?) => {
    const client = await connect(clientOptions);
    const executable = await client.compile({ format: 'stablehlo', source: SOURCE }, options);
    return valuesOf(await executable.run([floats(1, 2, 3, 4)]));
  };
  const target = { triple: `${process.arch === 'x64' ? 'aarch64' : 'x86_64'}-linux-gnu` };
  expect(await run({})).toEqual([[2, 4, 6, 8]]);
  await expect(run({ target })).rejects.toEqual(failure('INCOMPATIBLE_ARTIFACT', /needs linux-/));
  expect(await run({ target }, { target: {} })).toEqual([[2, 4, 6, 8]]);
  await expect(connect({ target: { gpu: 'rdna3' } })).rejects.toEqual(
    failure('INVALID_ARGUMENT', /cpu or triple/),
  );
});

test("rows that exceed Vulkan's shared memory are normalized", async ({ skip }) => {
  const obstacle = await whyNoDevice('vulkan');
  skip(obstacle !== undefined, obstacle);
  const [rows, sums] = ['tensor<48x384xf32>', 'tensor<48xf32>'];
  const source = `func.func @main(%x: ${rows}) -> ${rows} {
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %squares = stablehlo.multiply %x, %x : ${rows}
    %sums = stablehlo.reduce(%squares init: %zero) applies stablehlo.add across dimensions = [1]
      : (${rows}, tensor<f32>) -> ${sums}
    %spread = stablehlo.broadcast_in_dim %sums, dims = [0] : (${sums}) -> ${rows}
    %y = stablehlo.divide %squares, %spread : ${rows}
    return %y : ${rows}
  }`;
  const client = await connect({ driver: 'vulkan' });
  const executable = await client.compile({ format: 'stablehlo', source });
  const x = hostTensor('float32', [48, 384], new Float32Array(48 * 384).fill(3));
  const [values] = valuesOf(await executable.run([x]));
  expect([...new Set(values)]).toEqual([expect.closeTo(1 / 384, 7)]);
});

test('CUDA code compiles without a GPU', async () => {
  const vmfb = await compileModule(SOURCE, { driver: 'cuda', target: { gpu: 'sm_80' } });
  expect(Buffer.from(vmfb).includes('.target sm_80')).toBe(true);
});

test('an unknown CPU is an error', () =>
  expect(compileModule(SOURCE, { target: { cpu: 'abacus' } })).rejects.toThrow(
    /COMPILE_FAILED.*abacus/s,
  ));

test.for([
  { driver: 'metal' },
  { target: 'znver4' },
  { target: { gpu: 'sm_80' } },
  { flags: '-O2' },
  { flags: ['-o', 'elsewhere.vmfb'] },
  { cpu: 'x86-64-v3' },
])('the options %o are refused', (options) =>
  expect(compileModule(SOURCE, options)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' }),
);

test('a client refuses an option that it does not know', async () => {
  const client = await connect();
  await expect(
    client.compile({ format: 'stablehlo', source: SOURCE }, { replicas: 2 }),
  ).rejects.toEqual(failure('INVALID_ARGUMENT', /"replicas"/));
  await expect(client.loadModule('model.vmfb', { params: {} })).rejects.toEqual(
    failure('INVALID_ARGUMENT', /"params"/),
  );
});

test("the compiler's message points into the program, and is short", async () => {
  const error = await compileModule(`\n\n  nonsense ${'x'.repeat(1e5)}`).catch((e) => e);
  expect(error.message).toMatch(/^COMPILE_FAILED.*:3:3: error: .*nonsense/s);
  expect(error.message.length).toBeLessThan(5000);
});
