import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { paced } from '@tensorport/core/backend';
import { expect, test } from 'vitest';
import { checkVmfb } from '../src/vmfb.js';

/** A module as IREE's own command line writes it, with nothing of ours in it. */
function compile(...flags) {
  const compiler = createRequire(import.meta.url).resolve('@tensorport/iree-compiler/iree-compile');
  const target = [
    '--iree-hal-target-device=local',
    '--iree-hal-local-target-device-backends=llvm-cpu',
  ];
  const input = `func.func @main(%x: tensor<512xi32>) -> tensor<512xi32> {
    %table = stablehlo.constant dense<[${[...Array(512).keys()]}]> : tensor<512xi32>
    %y = stablehlo.add %x, %table : tensor<512xi32>
    return %y : tensor<512xi32>
  }`;
  return execFileSync(compiler, ['-', ...target, '--iree-llvmcpu-target-cpu=generic', ...flags], {
    input,
  });
}

const vmfb = compile();
const check = (bytes) => paced(checkVmfb(bytes));
const refusal = (text) => ({ code: 'INCOMPATIBLE_ARTIFACT', message: expect.stringMatching(text) });

test('a module names the architecture that it is for', async () => {
  expect((await check(vmfb)).features).toEqual([`linux-${process.arch}`]);
  const arm = compile('--iree-llvmcpu-target-triple=aarch64-linux-gnu');
  expect((await check(arm)).features).toEqual(['linux-arm64']);
});

test('a module that is cut short anywhere is refused', async () => {
  for (let length = 0; length < vmfb.length; length += 7) {
    await expect(check(vmfb.subarray(0, length))).rejects.toMatchObject(
      refusal(/cut short|not an/),
    );
  }
});

test('a flipped bit in the bytecode or in the machine code is refused', async () => {
  for (const at of [vmfb.indexOf('IREE') + 200, vmfb.indexOf('\x7fELF') + 200]) {
    await expect(check(vmfb.with(at, vmfb[at] ^ 1))).rejects.toMatchObject(refusal(/checksum/));
  }
});

test('a bare flatbuffer is a module too', async () => {
  const bare = compile('--iree-vm-emit-polyglot-zip=false');
  expect((await check(bare)).features).toEqual([`linux-${process.arch}`]);
  await expect(check(bare.subarray(0, 100))).rejects.toMatchObject(refusal(/cut short/));
  await expect(check(Buffer.from('<html>Not found</html>'))).rejects.toMatchObject(
    refusal(/not an/),
  );
});
