import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

const MB = 2 ** 20;
const module = new URL('../dist/fresh-process/peak-memory.js', import.meta.url);

test("a process's peak counts its own memory, and not its parent's", () => {
  const held = Buffer.alloc(500 * MB, 1);
  const script = `import { peakMemory } from '${module}';
    Buffer.alloc(${100 * MB}, 1);
    console.log(peakMemory());`;
  const peak = Number(execFileSync(process.execPath, ['--input-type=module', '--eval', script]));
  expect(peak).toBeGreaterThan(100);
  expect(peak).toBeLessThan(held.length / MB / 2);
});
