import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import weightsMmap from '@tensorport/weights-mmap';
import { expect, onTestFinished, test } from 'vitest';

// Each load switches the default stack between the usual size and one that no thread can have.
const SWITCH = `#define _GNU_SOURCE
#include <pthread.h>
void* napi_register_module_v1(void* env, void* exports) {
  static size_t other = (size_t)1 << 60;
  size_t wanted = other;
  pthread_attr_t attributes;
  pthread_getattr_default_np(&attributes);
  pthread_attr_getstacksize(&attributes, &other);
  pthread_attr_setstacksize(&attributes, wanted);
  pthread_setattr_default_np(&attributes);
  return exports;
}`;

test('work that gets no thread is OUT_OF_MEMORY, and succeeds once there are threads', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-threads-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const library = join(folder, 'switch.node');
  execFileSync('gcc', ['-shared', '-fPIC', '-xc', '-', '-o', library], { input: SWITCH });
  const client = await createClient(weightsMmap);
  const bytes = new Uint8Array(2 ** 23).fill(7);
  const buffer = await client.buffer(bytes);

  process.dlopen({ exports: {} }, library);
  const refusal = await buffer.read().catch((error: unknown) => error);
  process.dlopen({ exports: {} }, library);

  expect(refusal).toMatchObject({
    code: 'OUT_OF_MEMORY',
    message: expect.stringContaining('no thread could be started'),
  });
  expect(Buffer.compare(await buffer.read(), bytes)).toBe(0);
  await client.dispose();
});
