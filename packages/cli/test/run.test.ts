import { existsSync, lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { echoModel, reportOf, sampleModel, scratch } from './command-line.js';

const file = scratch();
const model = file('model.onnx', sampleModel());
const input = file('in.json', '{"x": [[1, 2], [3, 4]], "ids": [9007199254740992, -1]}');
const OUTPUTS =
  '{"scaled":{"dtype":"float32","shape":[2,2],"data":[[2,6],[6,12]]},"next":{"dtype":"int64","shape":[2],"data":[9007199254740993,0]}}';

test('prints the outputs', async () => {
  const { json, lines } = await reportOf('run', model, '-i', input, '--json');
  expect(json).toBe(OUTPUTS);
  expect(lines).toContainEqual(expect.stringMatching(/scaled +float32 \[2, 2\] +2, 6, 6, 12$/));
});

test('takes as inputs the files that it writes', async () => {
  const [x, ids, all] = [file('a=b.npy'), file('ids.safetensors'), file('all.json')];
  await reportOf('run', model, '-i', input, '-o', `scaled=${x}`, '-o', `next=${ids}`, '-o', all);
  expect(readFileSync(all, 'utf8')).toBe(`${OUTPUTS}\n`);
  const { json } = await reportOf('run', model, '-i', `x=${x}`, '-i', `ids=${ids}`, '--json');
  expect(json).toMatch(/\[\[4,18\],\[12,36\]\].*\[9007199254740994,1\]/);
});

test('writes through a link', async () => {
  const [target, link] = [file('target.json', 'old'), file('link.json')];
  symlinkSync(target, link);
  await reportOf('run', file('echo.onnx', echoModel()), '-i', file('x.json', '[5]'), '-o', link);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(JSON.parse(readFileSync(target, 'utf8')).y.data).toEqual([5]);
});

test.each([
  [[], /the input "x" is missing/],
  [['-i', input, '-i', input], /"x" is given twice/],
  [['-i', file('bare.json', '[1]')], /no name.*--input NAME=FILE/],
  [['-i', file('absent.json')], /NOT_FOUND: .*absent\.json cannot be read/],
  [['-o', file('out.npy')], /can hold one tensor/],
  [['-o', file('out.txt')], /must end in/],
  [['-o', `wrong=${file('out.npy')}`], /no output "wrong"/],
  [['-o', file('absent/out.json')], /NOT_FOUND: .*cannot be written/],
])('refuses the arguments of case %#', async (args, message) => {
  await expect(reportOf('run', model, ...args)).rejects.toThrow(message);
});

test('writes no file if one output does not fit its format', async () => {
  const graph = new GraphBuilder();
  graph.node('Identity', [graph.input('x', 'bfloat16', [1])], ['y']);
  graph.output('y', 'bfloat16', [1]);
  const [first, old] = [file('first.json'), file('old.npy', 'old')];
  const args = ['-i', file('one.json', '[1]'), '-o', first, '-o', old];
  await expect(reportOf('run', file('brain.onnx', graph.toModel()), ...args)).rejects.toThrow(
    /bfloat16, which .npy lacks/,
  );
  expect([existsSync(first), readFileSync(old, 'utf8')]).toEqual([false, 'old']);
});

test.each([
  ['string', '[["a \\"b\\""]]', '{"dtype":"string","shape":[1,1],"data":[["a \\"b\\""]]}'],
  [{ sequence: 'int32' }, '[[1, 2]]', '[{"dtype":"int32","shape":[2],"data":[1,2]}]'],
  [{ keys: 'int64', values: 'float32' }, '{"7": 0.1}', '{"7":0.1}'],
  [{ optional: 'int32' }, 'null', 'null'],
])('takes and gives %j as JSON alone', async (type, given, printed) => {
  const graph = new GraphBuilder();
  graph.node('Identity', [graph.port('input', 'x', type)], [graph.port('output', 'y', type)]);
  const call = ['run', file('other.onnx', graph.toModel()), '-i', file('other.json', given)];
  expect((await reportOf(...call, '--json')).json).toBe(`{"y":${printed}}`);
  await expect(reportOf(...call, '-o', file('y.npy'))).rejects.toThrow(/only tensors of numbers/);
});
