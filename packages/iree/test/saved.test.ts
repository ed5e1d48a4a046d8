import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { paced } from '@tensorport/core/backend';
import { expect, test } from 'vitest';
import { findTools } from '../src/compile/tools.js';
import { readPayload, writePayload } from '../src/payload.js';
import { connect, failure, floats, valuesOf } from './programs.js';

const PRODUCT = {
  format: 'stablehlo',
  source: `func.func @main(%x: tensor<4xf32>, %w: tensor<4xf32>) -> tensor<4xf32> {
    %root = stablehlo.sqrt %w : tensor<4xf32>
    %y = stablehlo.multiply %x, %root : tensor<4xf32>
    return %y : tensor<4xf32>
  }`,
};

const RECIPE = `{"entryPoint":"main","constants":[{"dtype":"float32","shape":[4]}],"parameters":{"model":["/w.irpa"]},"features":["linux-x64"],"writesInputs":false}`;
const VERSION_1 = Buffer.concat([
  Buffer.of(1, 0, 0, 0, RECIPE.length, 0, 0, 0),
  Buffer.from(`${RECIPE}vmfb`),
]);

test('version 1 of the payload is read and written, and no other', async () => {
  const { recipe, vmfb } = readPayload(VERSION_1);
  expect([recipe, `${vmfb}`]).toEqual([JSON.parse(RECIPE), 'vmfb']);
  expect(await paced(writePayload(recipe, vmfb))).toEqual(VERSION_1);
  expect(() => readPayload(Buffer.from(VERSION_1).fill(2, 0, 1))).toThrow(
    failure('INCOMPATIBLE_ARTIFACT', /version 2/),
  );
});

test('a saved executable of version 1 still runs', async ({ skip }) => {
  skip(process.arch !== 'x64', 'the sample holds code for x64');
  const client = await connect();
  const saved = readFileSync(new URL('samples/version-1.bin', import.meta.url));
  const constants = [await client.tensor(floats(1, 4, 9, 16))];
  const executable = await client.loadExecutable(saved, { constants });
  expect(valuesOf(await executable.run([floats(2, 2, 2, 2)]))).toEqual([[2, 4, 6, 8]]);
});

test.for(['', 'null', '{}', RECIPE.replace('[4]', '[-4]'), RECIPE.replace('"/w.irpa"', '7')])(
  'the recipe %j is refused',
  (recipe) => {
    const payload = Buffer.concat([
      Buffer.of(1, 0, 0, 0, recipe.length, 0, 0, 0),
      Buffer.from(recipe),
    ]);
    expect(() => readPayload(payload)).toThrow(failure('INCOMPATIBLE_ARTIFACT', /cannot be read/));
  },
);

test('a saved executable takes its constants again, on either CPU driver', async () => {
  const [first, second] = [await connect(), await connect({ driver: 'local-sync' })];
  const executable = await first.compile(PRODUCT, {
    constants: [await first.tensor(floats(1, 1, 1, 1))],
  });
  const saved = await executable.serialize();
  const load = async (...hosts) =>
    second.loadExecutable(saved, {
      constants: await Promise.all(hosts.map((host) => second.tensor(host))),
    });
  expect(valuesOf((await load(floats(1, 4, 9, 16))).runSync([floats(2, 2, 2, 2)]))).toEqual([
    [2, 4, 6, 8],
  ]);
  await expect(load()).rejects.toEqual(failure('INVALID_ARGUMENT', /1 constants, but got 0/));
  await expect(load(floats(1))).rejects.toEqual(failure('INVALID_ARGUMENT', /float32 \[4\]/));
});

test("a saved executable names the compiler's release of IREE", async () => {
  const [release] = /\d+\.\d+\.\d+/.exec(`${execFileSync(findTools().compiler, ['--version'])}`);
  const saved = await (await (await connect()).compile(PRODUCT)).serialize();
  expect(Buffer.from(saved).includes(`"IREE ${release} on cpu"`)).toBe(true);
});

test.for([
  // No CPU has both Intel's AMX and AMD's FMA4, so this machine lacks one of the two.
  { triple: 'x86_64-linux-gnu', flags: ['--iree-llvmcpu-target-cpu-features=+fma4,+amx-tile'] },
  { triple: process.arch === 'x64' ? 'aarch64-linux-gnu' : 'x86_64-linux-gnu', flags: [] },
])('code for another CPU ($triple) is saved, but never run', async ({ triple, flags }) => {
  const client = await connect();
  const constants = [await client.tensor(floats(1, 4, 9, 16))];
  const executable = await client.compile(PRODUCT, { target: { triple }, flags, constants });
  const refusal = failure('INCOMPATIBLE_ARTIFACT', /needs .*, which this device lacks/);
  await expect(executable.run([floats(1, 2, 3, 4)])).rejects.toEqual(refusal);
  expect(() => executable.runSync([floats(1, 2, 3, 4)])).toThrow(refusal);
  await expect(client.loadExecutable(await executable.serialize(), { constants })).rejects.toEqual(
    refusal,
  );
});
