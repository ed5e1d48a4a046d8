import { expect, test, vi } from 'vitest';
import { reportOf, scratch } from './command-line.js';

const file = scratch();

test("gives each backend's runtime and devices, or the reason and the fix", async () => {
  vi.stubEnv('TENSORPORT_CUDA_DRIVER', file('absent.so'));
  const { json, failure } = await reportOf('doctor');
  const { backends } = json as { backends: { name: string }[] };
  expect(failure).toBeUndefined();
  expect(backends[0]).toMatchObject({ name: 'cpu', usable: true, formats: ['steps'] });
  expect(backends.find(({ name }) => name === 'pjrt')).toMatchObject({
    usable: true,
    runtime: expect.stringContaining('PJRT'),
    devices: [{ id: 0 }],
  });
  expect(backends.find(({ name }) => name === 'cuda')).toMatchObject({
    usable: false,
    reason: expect.any(String),
    fix: expect.any(String),
  });
});

test('fails if a backend that it is asked about is unusable', async () => {
  const { lines, failure } = await reportOf('doctor', 'iree', 'no-such-backend');
  expect(lines).toContain('iree: usable');
  expect(failure).toEqual({
    code: 'BACKEND_NOT_INSTALLED',
    reason: 'no-such-backend is not usable.',
  });
});
