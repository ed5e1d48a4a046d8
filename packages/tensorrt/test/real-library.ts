import { beforeEach, expect } from 'vitest';
import { buildPlan } from '../src/index.js';

export function skipWithoutRtx(): void {
  beforeEach(({ skip }) => skip(process.arch !== 'x64', 'TensorRT-RTX is pinned only for x64'));
}

/** TensorRT-RTX builds reproducibly, so equal plans mean equal weights and settings. */
export async function planOf(...request: Parameters<typeof buildPlan>): Promise<Buffer> {
  using plan = await buildPlan(...request);
  expect(plan.size).toBeGreaterThan(0);
  expect(plan.bytes.length).toBe(plan.size);
  return Buffer.from(plan.bytes);
}

export function refusal(code: string, message: RegExp) {
  return { code, message: expect.stringMatching(message) };
}
