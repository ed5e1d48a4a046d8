import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { runSanitized } from '../dist/sanitize/run.js';
import { type SanitizerName, sanitizers } from '../dist/sanitize/sanitizers.js';
import { createFolder } from './sandbox.js';

// Loading the addon commits the fault that FAULT names.
const ADDON = `#include <pthread.h>
#include <stdlib.h>
#include <string.h>
int shared = 2147483647;
void* bump(void*) { shared ^= 1; return nullptr; }
void* drop(void* block) { free(block); return nullptr; }
extern "C" void* napi_register_module_v1(void*, void* exports) {
  const char* fault = getenv("FAULT");
  if (strcmp(fault, "free") == 0) {
    int* volatile block = static_cast<int*>(malloc(4));
    free(block);
    shared = *block;
  }
  if (strcmp(fault, "overflow") == 0) shared += strlen(fault) > 0;
  if (strcmp(fault, "race") == 0) {
    pthread_t thread;
    pthread_create(&thread, nullptr, bump, nullptr);
    bump(nullptr);
    pthread_join(thread, nullptr);
  }
  if (strcmp(fault, "copy") == 0) {
    char* block = static_cast<char*>(malloc(64));
    pthread_t thread;
    pthread_create(&thread, nullptr, drop, block);
    memcpy(block + 32, fault, strlen(fault));
    pthread_join(thread, nullptr);
  }
  if (strcmp(fault, "none") == 0) {
    void* volatile huge = malloc(size_t{1} << 48);
    free(huge);
  }
  return exports;
}`;

// As far from the command as the conformance suite goes: in a worker of a child's child, which has
// none of its parent's environment and whose ending nobody looks at. The ordinary addon is empty.
const SCRIPT = `const { spawnSync } = require('node:child_process');
const { isMainThread, Worker } = require('node:worker_threads');
const [fault, depth = ''] = process.argv.slice(2);
if (!isMainThread) {
  require(__dirname + '/prebuilds/any/toy.node');
  require('node:fs').writeFileSync(__dirname + '/loaded', '');
} else if (depth.length === 2) new Worker(__filename, { execArgv: [] });
else spawnSync(process.execPath, [__filename, fault, depth + '.'], { env: { FAULT: fault } });`;

async function prepare(name: SanitizerName) {
  const folder = createFolder({
    'toy.cc': ADDON,
    'main.cjs': SCRIPT,
    'prebuilds/any/toy.node': '',
  });
  const addon = join(folder, 'build', name, 'Release/toy.node');
  mkdirSync(dirname(addon), { recursive: true });
  const { flags, cxxFlags, linkFlags } = sanitizers[name];
  await execa(
    'g++',
    ['-shared', '-fPIC', '-g1', ...flags, ...cxxFlags, ...linkFlags, 'toy.cc', '-o', addon],
    { cwd: folder },
  );
  const run = (fault: string) => runSanitized(name, ['main.cjs', fault], folder);
  expect(await run('none')).toEqual({ failed: false, output: '', reports: [] });
  expect(existsSync(join(folder, 'loaded'))).toBe(true);
  return async (fault: string) => (await run(fault)).reports;
}

test('a use after free and undefined behaviour are reported from any process', async () => {
  const reportsOf = await prepare('address');
  expect(await reportsOf('free')).toEqual([expect.stringMatching(/heap-use-after-free.*toy\.cc/s)]);
  expect(await reportsOf('overflow')).toEqual([
    expect.stringMatching(/toy\.cc.*signed integer overflow/),
  ]);
});

test('a race is reported from any process, though Node called the code', async () => {
  const reportsOf = await prepare('thread');
  expect(await reportsOf('race')).toEqual([expect.stringMatching(/data race.*toy\.cc/s)]);
  expect(await reportsOf('copy')).toEqual([expect.stringMatching(/data race.*__wrap_free/s)]);
});
