import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-cuda-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}
