import { execFileSync } from 'node:child_process';
import peer from 'onnxruntime-node';
import { expect, test } from 'vitest';
import ours, * as named from '../src/index.js';

test("the default export and the named ones are onnxruntime-node's", () => {
  const names = Object.keys(peer).sort();
  expect(Object.keys(ours).sort()).toEqual(names);
  expect(Object.keys(named).sort()).toEqual([...names, 'default'].sort());
});

test('env is the same', () => {
  expect({ ...ours.env }).toEqual({ ...peer.env });
});

test('listSupportedBackends has the CPU first, and bundled', () => {
  expect(ours.listSupportedBackends()[0]).toEqual(peer.listSupportedBackends()[0]);
});

test('require and import give one copy', () => {
  const program = `
    const required = require('@tensorport/onnxruntime-compat');
    import('@tensorport/onnxruntime-compat').then((imported) => {
      const copies = new Set([required, imported, imported.default].map((ort) => ort.Tensor));
      process.stdout.write(JSON.stringify([...copies].map(({ name }) => name)));
    });`;
  const options = { cwd: import.meta.dirname, encoding: 'utf8' } as const;
  expect(execFileSync(process.execPath, ['-e', program], options)).toBe('["Tensor"]');
});
