import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from './scratch.js';

// A thread stands for a worker. Its job goes on to make a global, as a runtime's first compile does.
const PROGRAM = `#include "tensorport/lane.h"
using namespace std::chrono_literals;
std::atomic<bool> hasWorkerEnded, isMade, isDestroyed;

void compile() {
  while (!hasWorkerEnded) std::this_thread::yield();
  std::atexit([] { isDestroyed = true; });
  isMade = true;
  while (!isDestroyed) std::this_thread::yield();
  std::this_thread::sleep_for(700ms);
  std::abort();
}

int main() {
  std::thread([] {
    tensorport::ExitGate::guardThisThread();
    tensorport::Lane().post(compile);
  }).join();
  hasWorkerEnded = true;
  while (!isMade) std::this_thread::yield();
  std::exit(7);
}`;

test("exit does not let a worker's job go on among destroyed globals", () => {
  const program = join(scratchFolder(), 'exit');
  const headers = join(import.meta.dirname, '../native');
  const flags = ['-std=c++20', '-pthread', '-I', headers, '-xc++', '-', '-o', program];
  execFileSync('g++', flags, { input: PROGRAM });
  expect(spawnSync(program)).toMatchObject({ status: 7, signal: null });
});
