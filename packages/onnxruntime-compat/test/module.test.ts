import { execFileSync } from 'node:child_process';
import peer from 'onnxruntime-node';
import { expect, test } from 'vitest';
import ours, * as named from '../src/index.js';
import { sampleModel } from './peer.js';

test("the default export and the named ones are onnxruntime-node's", () => {
  const names = Object.keys(peer).sort();
  expect(Object.keys(ours).sort()).toEqual(names);
  expect(Object.keys(named).sort()).toEqual([...names, 'default'].sort());
});

test('env is the same', () => {
  expect({ ...ours.env, logLevel: peer.env.logLevel }).toEqual({ ...peer.env });
});

test('listSupportedBackends has those of onnxruntime-node, and the CPU first', () => {
  const [list, theirs] = [ours, peer].map((ort) => ort.listSupportedBackends());
  expect(list).toEqual(expect.arrayContaining(theirs));
  expect(list[0]).toEqual(theirs[0]);
});

/** What a CommonJS program prints, which uses the built package. */
function printedBy(program) {
  const args = ['-e', `(async () => { ${program} })().then((x) => console.log(JSON.stringify(x)))`];
  const options = { cwd: import.meta.dirname, input: sampleModel(), encoding: 'utf8' } as const;
  return JSON.parse(execFileSync(process.execPath, args, options));
}

test('require, import and the paths into dist give one copy', () => {
  const program = `
    const name = '@tensorport/onnxruntime-compat';
    const required = ['', '/dist', '/dist/index', '/dist/index.js'].map((path) => require(name + path));
    const imported = await import(name);
    const all = [...required, imported, imported.default, await import(name + '/dist/index.js')];
    return ['Tensor', 'InferenceSession', 'env'].map((key) => new Set(all.map((ort) => ort[key])).size);`;
  expect(printedBy(program)).toEqual([1, 1, 1]);
});

test("onnxruntime-common's own classes lead here, and are ours to instanceof", () => {
  const program = `
    const [ort, common] = [require('@tensorport/onnxruntime-compat'), require('onnxruntime-common')];
    const model = require('node:fs').readFileSync(0);
    const session = await common.InferenceSession.create(model, { executionProviders: ['cpu'] });
    const [x, sum] = [1, 0].map((value) => new common.Tensor(new Float32Array(2).fill(value), [1, 2]));
    const outputs = await session.run({ x }, { sum });
    const classes = [session instanceof ort.InferenceSession, x instanceof ort.Tensor, outputs.sum instanceof common.Tensor];
    return [classes, [...sum.data]];`;
  expect(printedBy(program)).toEqual([
    [true, true, true],
    [11, 21],
  ]);
});

test.each([
  [
    ['@tensorport/onnxruntime-compat', 'onnxruntime-node'],
    ['BAD_FILE', null],
  ],
  [
    ['onnxruntime-node', '@tensorport/onnxruntime-compat'],
    [null, 'BAD_FILE'],
  ],
])('in one process, %j each keep their own sessions', (names, codes) => {
  const program = `
    const loaded = [];
    const codeOf = (ort) => ort.InferenceSession.create(new Uint8Array(9)).catch(({ code }) => code);
    for (const name of ${JSON.stringify(names)}) await codeOf(loaded[loaded.push(require(name)) - 1]);
    return Promise.all(loaded.map(codeOf));`;
  expect(printedBy(program)).toEqual(codes);
});

test("a Tensor's own properties have its data, as up to onnxruntime 1.16", () => {
  const data = Float32Array.of(1, 2);
  const tensor = new ours.Tensor(data);
  expect({ ...tensor }).toMatchObject({ type: 'float32', dims: [2], size: 2, data });
  expect({ ...tensor.reshape([1, 2]) }).toMatchObject({ dims: [1, 2], data });
});

test('a class that extends Tensor has instances of its own', () => {
  class Logits extends ours.Tensor {}
  const [logits, plain] = [Logits, ours.Tensor].map((Class) => new Class(Float32Array.of(1)));
  expect([
    logits instanceof ours.Tensor,
    logits instanceof Logits,
    plain instanceof Logits,
  ]).toEqual([true, true, false]);
});
