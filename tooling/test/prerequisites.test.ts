import { expect, test, vi } from 'vitest';
import { supportedArchitecture } from '../src/platform.js';
import { requireTools } from '../src/prerequisites.js';
import { createFolder, createPath, runTooling } from './sandbox.js';

test('one message lists every missing tool, with no stack trace', async () => {
  const { exitCode, stderr } = await runTooling(['check-machine'], {
    env: { PATH: createPath([]) },
  });

  expect(exitCode).toBe(1);
  expect(stderr.split('\n')).toEqual([
    'The build needs tools that are not on the PATH:',
    '  - pip, which downloads the SDKs',
    "  - cargo 1.82 or later, which downloads Highway's, ggml's and IREE's sources (rustup has the newest)",
    '  - a C++20 compiler (g++ or clang++)',
    '  - make or ninja',
    'On Debian or Ubuntu: sudo apt-get install python3-pip cargo g++ make',
    'On Fedora: sudo dnf install python3-pip cargo gcc-c++ make',
  ]);
});

test('the message leaves out what is installed', async () => {
  vi.stubEnv('PATH', createFolder({ pip: '#!/bin/sh', ninja: '#!/bin/sh' }));

  await expect(requireTools(['pip', 'compiler', 'make'])).rejects.toThrow(
    /apt-get install g\+\+\n/,
  );
});

test('Python stands in for pip only if it has the module', async () => {
  vi.stubEnv('PATH', createFolder({ python3: '#!/bin/sh\nexit 0' }));
  expect(await requireTools(['pip'])).toEqual({ pip: ['python3', '-m', 'pip'] });

  vi.stubEnv('PATH', createFolder({ python3: '#!/bin/sh\nexit 1' }));
  await expect(requireTools(['pip'])).rejects.toThrow('apt-get install python3-pip');
});

test.each([
  [{ os: 'darwin', arch: 'arm64', libc: null }, 'darwin-arm64'],
  [{ os: 'linux', arch: 'x64', libc: 'musl' }, 'linux-x64 with musl'],
  [{ os: 'linux', arch: 'riscv64', libc: 'glibc' }, 'linux-riscv64 with glibc'],
])('an unsupported platform is named: %j', (platform, name) => {
  expect(() => supportedArchitecture(platform)).toThrow(`this machine is ${name}.`);
});
