import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import which from 'which';
import { createPath, createRepository, runTooling, writeFiles } from './sandbox.js';

const prebuilds = `prebuilds/${process.platform}-${process.arch}`;
const buildAddon = ['build-addon', '--sdk', 'xla-cpu', '--sdk', 'xla-ffi'];

function cmakeLists(target: string): string {
  return `cmake_minimum_required(VERSION 3.26)
project(toy CXX)
include("\${TENSORPORT_NATIVE_DIR}/tensorport.cmake")
add_library(${target} MODULE native/toy.cc)
set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX .node)
target_include_directories(${target} SYSTEM PRIVATE
  \${CMAKE_JS_INC} "\${TENSORPORT_SDK_XLA_CPU}/include" "\${TENSORPORT_SDK_XLA_FFI}/include")`;
}

function source(expression: string): string {
  return `#include <node_api.h>
#include <pjrt_c_api.h>
#include <xla/ffi/api/c_api.h>
NAPI_MODULE_INIT() {
  napi_value result;
  napi_create_double(env, ${expression}, &result);
  return result;
}`;
}

/** Makes a workspace with one addon, and returns the workspace's folder and the addon's. */
function createWorkspace(): { root: string; cwd: string } {
  const root = createRepository({
    '.gitignore': 'build\nnode_modules',
    'node_modules/@tensorport/core/native/tensorport.cmake': 'set(CMAKE_CXX_STANDARD 20)',
    'packages/toy/package.json': JSON.stringify({ binary: { napi_versions: [8] } }),
    'packages/toy/CMakeLists.txt': cmakeLists('toy'),
    'packages/toy/native/toy.cc': source('PJRT_API_MINOR'),
  });
  symlinkSync(join(import.meta.dirname, '../../.clang-tidy'), join(root, '.clang-tidy'));
  return { root, cwd: join(root, 'packages/toy') };
}

async function load(cwd: string, name: string): Promise<string> {
  const script = `String(require('./${prebuilds}/${name}'))`;
  return (await execa(process.execPath, ['--print', script], { cwd })).stdout;
}

test('builds an addon against the SDKs, and keeps it when a later build fails', async () => {
  const { cwd } = createWorkspace();

  expect(await runTooling(buildAddon, { cwd })).toMatchObject({ exitCode: 0 });
  expect(await load(cwd, 'toy.node')).toBe('81');

  writeFiles(cwd, { 'native/toy.cc': source('undeclared') });
  const { exitCode, stderr } = await runTooling(buildAddon, { cwd });
  expect(exitCode).toBe(1);
  expect(stderr).toContain('CMake could not build');
  expect(await load(cwd, 'toy.node')).toBe('81');

  writeFiles(cwd, { 'native/toy.cc': source('7'), 'CMakeLists.txt': cmakeLists('renamed') });
  expect(await runTooling(buildAddon, { cwd })).toMatchObject({ exitCode: 0 });
  expect(readdirSync(join(cwd, prebuilds))).toEqual(['renamed.node']);
  expect(await load(cwd, 'renamed.node')).toBe('7');
});

const makeToolchain = ['make', 'g++', 'as', 'ld', 'uname', 'pip3'];
const hasMakeToolchain = makeToolchain.every((name) => which.sync(name, { nothrow: true }));

test.runIf(hasMakeToolchain)('builds with make once ninja is gone', async () => {
  const { cwd } = createWorkspace();
  await runTooling([...buildAddon, '--configure-only'], { cwd });

  const result = await runTooling(buildAddon, { cwd, env: { PATH: createPath(makeToolchain) } });

  expect(result.exitCode, result.stderr).toBe(0);
  expect(readdirSync(join(cwd, 'build'))).toContain('Makefile');
  expect(await load(cwd, 'toy.node')).toBe('81');
});

test('clang-tidy checks an addon that is configured and not built', async () => {
  const { root, cwd } = createWorkspace();
  await runTooling([...buildAddon, '--configure-only'], { cwd });
  expect(await runTooling(['tidy-cpp'], { cwd: root })).toMatchObject({ exitCode: 0 });

  writeFiles(cwd, {
    'native/half.h': 'inline double Half(int n) { return n / 2 * 1.0; }',
    'native/toy.cc': `#include "half.h"\n${source('Half(1)')}`,
  });
  const { exitCode, stderr } = await runTooling(['tidy-cpp'], { cwd: root });
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/half\.h.*bugprone-integer-division/);
});

test('clang-tidy checks each source of an addon that is compiled as one unit', async () => {
  const { root, cwd } = createWorkspace();
  writeFiles(cwd, {
    'CMakeLists.txt': `${cmakeLists('toy')}\nset_target_properties(toy PROPERTIES UNITY_BUILD ON)`,
    'native/toy.cc': 'double half(int n) { return n / 2 * 1.0; }',
  });
  await runTooling(['build-addon', '--configure-only'], { cwd });
  const { exitCode, stderr } = await runTooling(['tidy-cpp'], { cwd: root });
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/toy\.cc.*bugprone-integer-division/);
});

test('a sanitized build leaves the prebuilds alone', async () => {
  const { cwd } = createWorkspace();
  for (const sanitizer of ['address', 'thread']) {
    const result = await runTooling([...buildAddon, '--sanitizer', sanitizer], { cwd });
    expect(result.exitCode, result.stderr).toBe(0);
    const addon = readFileSync(join(cwd, 'build', sanitizer, 'Release/toy.node'));
    expect(addon.includes(`__${sanitizer[0]}san_init`)).toBe(true);
  }
  expect(readdirSync(cwd)).not.toContain('prebuilds');
});

test('says what a package lacks', async () => {
  const { root, cwd } = createWorkspace();

  expect((await runTooling(['build-addon', '--sdk', 'xla'], { cwd })).stderr).toContain(
    'The pinned SDKs are xla-cpu, xla-ffi',
  );
  rmSync(join(root, 'node_modules'), { recursive: true });
  // pnpm's NODE_PATH would lead to this workspace's own core.
  expect((await runTooling(buildAddon, { cwd, env: { NODE_PATH: '' } })).stderr).toContain(
    'Depend on @tensorport/core',
  );
  writeFiles(cwd, { 'package.json': '{}' });
  expect((await runTooling(buildAddon, { cwd })).stderr).toContain('"napi_versions": [8]');
});
