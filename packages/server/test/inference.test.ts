// The Open Inference Protocol, through Triton's own client and through plain requests.

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { hostTensor } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, expect, test, vi } from 'vitest';
import { createServer } from '../src/index.js';
import { DATATYPES } from '../src/inference/datatypes.js';

function transposeModel() {
  const graph = new GraphBuilder();
  for (const [name, dtype] of Object.entries(DATATYPES)) {
    graph.node('Transpose', [graph.input(name, dtype, ['m', 'n'])], [`${name}.T`]);
    graph.output(`${name}.T`, dtype, ['n', 'm']);
  }
  return graph.toModel();
}

function pairModel() {
  const graph = new GraphBuilder();
  const inputs = ['a', 'b'].map((name) => graph.input(name, 'float32', ['rows', 2]));
  graph.node('Add', inputs, ['sum']);
  graph.node('Mul', inputs, ['product']);
  graph.node('SequenceConstruct', inputs, ['both']);
  for (const name of ['sum', 'product']) graph.output(name, 'float32', ['rows', 2]);
  graph.sequence('output', 'both', 'float32');
  return graph.toModel();
}

function sameModel(dtype, shape = ['n']) {
  const graph = new GraphBuilder();
  graph.node('Identity', [graph.input('x', dtype, shape)], ['y']);
  graph.output('y', dtype, shape);
  return graph.toModel();
}

function endlessModel() {
  const body = new GraphBuilder('body');
  body.input('step', 'int64', []);
  body.node('Identity', [body.input('goes', 'bool', [])], ['still']);
  body.node('Neg', [body.input('old', 'float32', [1])], ['new']);
  body.output('still', 'bool', []);
  body.output('new', 'float32', [1]);
  const graph = new GraphBuilder();
  const inputs = [undefined, hostTensor('bool', [], [1]), graph.input('x', 'float32', [1])];
  graph.node('Loop', inputs, ['y'], { body });
  graph.output('y', 'float32', [1]);
  return graph.toModel();
}

const files = {
  'acme/transpose': transposeModel(),
  pair: pairModel(),
  scalar: sameModel('int64', []),
  endless: endlessModel(),
  ...Object.fromEntries(
    ['BOOL', 'UINT8', 'INT64', 'FP32', 'BYTES'].map((name) => [name, sameModel(DATATYPES[name])]),
  ),
};
const models = await Promise.all(
  Object.entries(files).map(async ([name, bytes]) => ({
    name,
    task: 'tensors',
    model: await loadModel(bytes),
  })),
);
const server = await createServer(models, { port: 0 });
afterAll(() => server.close());

function post(name, json, binary, { url = server.url, ...init } = {}) {
  const header = Buffer.from(typeof json === 'string' ? json : JSON.stringify(json));
  return fetch(`${url}/v2/models/${name}/infer`, {
    method: 'POST',
    headers: binary ? { 'Inference-Header-Content-Length': header.length } : {},
    body: Buffer.concat([header, Buffer.from(binary ?? [])]),
    ...init,
  });
}

const x = (datatype, shape, data) => ({ inputs: [{ name: 'x', datatype, shape, data }] });
const sized = (datatype, shape, size) => ({
  inputs: [{ name: 'x', datatype, shape, parameters: { binary_data_size: size } }],
});
const pair = (data, more = {}, shape = [2, 2]) => ({
  inputs: ['a', 'b'].map((name) => ({ name, datatype: 'FP32', shape, data })),
  ...more,
});

test("Triton's client gets every datatype back, in JSON and in binary", async ({ skip }) => {
  const reason = await whyPythonCannotRun();
  skip(reason !== undefined, reason);
  const script = new URL('python/triton_client.py', import.meta.url);
  const seen = JSON.parse(await runPython('triton', script, [new URL(server.url).host]));

  expect(seen.states).toEqual([true, true, true, true, false, false]);
  expect(seen.server).toMatchObject({ name: 'tensorport', extensions: ['binary_tensor_data'] });
  const spec = (name) => ({ name, datatype: 'FP32', shape: [-1, 2] });
  expect(seen.model).toMatchObject({
    name: 'pair',
    inputs: ['a', 'b'].map(spec),
    outputs: ['sum', 'product'].map(spec),
  });
  expect(seen.expected.INT64[1][0]).toBe('9223372036854775807');
  expect(seen.transposes).toEqual(Array(4).fill(seen.expected));
  expect(seen.whole[0]).toMatchObject({ id: 'first', model_name: 'pair', model_version: '1' });
  expect(seen.whole[1].flat()).toEqual([3, 0, 0, 3]);
  expect(seen.sums.map((sum) => sum.flat())).toEqual(
    Array.from({ length: 16 }, (_, n) => [n + 1, n, n, n + 1]),
  );
  expect(seen.refusals).toEqual([
    ['404', expect.stringContaining('"absent"')],
    ['400', expect.stringContaining('"b"')],
    ['400', expect.stringContaining('shared memory')],
    ['400', expect.stringContaining('classification')],
  ]);
}, 900_000);

test.for([
  ['flat', pair([1, 2, 3, 0.5]), [2, 2], [1, 4, 9, 0.25]],
  [
    'nested',
    pair([
      [1, 2],
      [3, 0.5],
    ]),
    [2, 2],
    [1, 4, 9, 0.25],
  ],
  ['empty', pair([], {}, [0, 2]), [0, 2], []],
])(
  'JSON data may be %s, and only what is asked for comes back',
  async ([, request, shape, data]) => {
    const response = await post('pair/versions/1', { ...request, outputs: [{ name: 'product' }] });
    expect(response.headers.get('content-type')).toMatch(/^application\/json/);
    expect(await response.json()).toEqual({
      model_name: 'pair',
      model_version: '1',
      outputs: [{ name: 'product', datatype: 'FP32', shape, data }],
    });
  },
);

test('a scalar keeps every digit, after a byte-order mark too', async () => {
  const json = JSON.stringify(x('INT64', [], [7])).replace('7', '-9007199254740993');
  expect(await (await post('scalar', `\uFEFF${json}`)).text()).toContain(
    '"shape":[],"data":[-9007199254740993]',
  );
});

test('large tensors come back whole', async () => {
  const data = Array.from({ length: 300_000 }, (_, at) => at / 4);
  expect(
    (await (await post('FP32', x('FP32', [data.length], data))).json()).outputs[0].data,
  ).toEqual(data);

  const bytes = Buffer.from(Float32Array.from(data).buffer);
  const request = {
    ...sized('FP32', [data.length], bytes.length),
    parameters: { binary_data_output: true },
  };
  const response = await post('FP32', request, bytes);
  const start = Number(response.headers.get('inference-header-content-length'));
  expect(Buffer.from(await response.arrayBuffer(), start).equals(bytes)).toBe(true);
});

const four = [1, 2, 3, 4];
test.for([
  ['pair', '', undefined, 'not valid JSON'],
  ['pair', '[]', undefined, 'Expected an object'],
  ['pair', '['.repeat(1000), undefined, 'deep'],
  ['pair', { inputs: 1 }, undefined, 'inputs'],
  ['pair', pair(four, { id: 1 }), undefined, 'id'],
  ['pair', pair([1, 2, 3]), undefined, 'its data is [3]'],
  ['pair', pair([four]), undefined, 'its data is [1, 4]'],
  ['pair', pair([[1, 2], [3]]), undefined, 'ragged'],
  ['pair', pair(four, {}, [1, 4]), undefined, '[1, 4]'],
  ['pair', pair(four, {}, [-1, 2]), undefined, 'shape'],
  ['pair', pair(four, {}, [2 ** 40, 2]), undefined, 'its data is [4]'],
  ['pair', pair(four, {}, [2 ** 50, 2]), undefined, '2^48'],
  ['pair', pair(four, { outputs: [{ name: 'other' }] }), undefined, '"other"'],
  ['pair', pair(four, { outputs: [{ name: 'both' }] }), undefined, 'no form'],
  ['pair', pair(four, { outputs: [{ name: 'sum' }, { name: 'sum' }] }), undefined, 'twice'],
  ['pair', pair(four, { parameters: { sequence_id: 1 } }), undefined, 'sequence'],
  ['FP32', { inputs: [0, 1].flatMap(() => x('FP32', [1], [1]).inputs) }, undefined, 'twice'],
  ['FP32', pair(four), undefined, '"a"'],
  ['FP32', x('FP64', [1], [1]), undefined, 'float32'],
  ['FP32', x('FLOAT', [1], [1]), undefined, 'datatype'],
  ['FP32', x('FP32', [1], [null]), undefined, 'a number'],
  ['FP32', x('FP32', [1]), undefined, 'either'],
  ['INT64', x('INT64', [1], [1.5]), undefined, 'an integer'],
  ['INT64', x('INT64', [1], [2 ** 63]), undefined, 'an integer'],
  ['UINT8', x('UINT8', [2001], [...Array(2000).fill(0), 256]), undefined, 'element 2000'],
  ['BOOL', x('BOOL', [1], [2]), undefined, 'true, false'],
  ['BYTES', x('BYTES', [1], [2]), undefined, 'a string'],
  ['FP32', sized('FP32', [1], 4), [0, 0, 0], '3 follow'],
  ['FP32', sized('FP32', [1], 4), [0, 0, 0, 0, 0], '5 follow'],
  ['FP32', sized('FP32', [2], 4), four, 'takes 8 bytes'],
  ['BOOL', sized('BOOL', [1], 1), [2], '0 or 1'],
  ['BYTES', sized('BYTES', [1], 5), [2, 0, 0, 0, 65], 'end within'],
  ['BYTES', sized('BYTES', [2], 5), [1, 0, 0, 0, 65], 'end within'],
  ['BYTES', sized('BYTES', [1], 5), [0, 0, 0, 0, 65], '1 bytes follow'],
  ['BYTES', sized('BYTES', [1], 5), [1, 0, 0, 0, 255], 'UTF-8'],
])('wrong request %# gets 400', async ([name, json, binary, part]) => {
  const response = await post(name, json, binary);
  expect([response.status, await response.json()]).toEqual([
    400,
    { error: expect.stringContaining(part) },
  ]);
});

test.for([
  [400, { 'Inference-Header-Content-Length': '9999' }],
  [400, { 'Inference-Header-Content-Length': '-1' }],
  [415, { 'Content-Type': 'application/json; charset=latin1' }],
  [415, { 'Content-Encoding': 'gzip' }],
  [403, { Origin: 'https://page.example' }],
])("%i for %j has the protocol's form", async ([status, headers]) => {
  const response = await post('pair', pair(four), undefined, { headers });
  expect([response.status, await response.json()]).toEqual([status, { error: expect.any(String) }]);
});

test.for([
  'models/absent',
  'models/pair/versions/2',
  'models/pair/config',
  'systemsharedmemory/status',
])('/v2/%s is 404', async (path) => {
  const response = await fetch(`${server.url}/v2/${path}`);
  expect([response.status, await response.json()]).toEqual([404, { error: expect.any(String) }]);
});

test('JSON has a lower limit than binary data', async () => {
  const size = 17 << 20;
  expect((await post('FP32', `[${'0,'.repeat(2 ** 21)}0]`)).status).toBe(413);
  expect((await post('FP32', ' '.repeat(size))).status).toBe(413);
  const request = { ...sized('UINT8', [size], size), parameters: { binary_data_output: true } };
  const response = await post('UINT8', request, Buffer.alloc(size));
  expect((await response.arrayBuffer()).byteLength).toBeGreaterThan(size);
});

test('a body past the limit is 413, whether or not it states its length', async () => {
  await using small = await createServer(models, { port: 0, tensorBodyLimit: 1000 });
  const { url } = small;
  const body = Readable.from([Buffer.alloc(600), Buffer.alloc(600)]);
  expect((await post('FP32', ' '.repeat(1001), undefined, { url })).status).toBe(413);
  expect((await post('FP32', '', undefined, { url, body, duplex: 'half' })).status).toBe(413);
});

test('a full queue is 429, and a client that hangs up stops its run', async () => {
  await using narrow = await createServer(models, { port: 0, queueLimit: 1 });
  const { url } = narrow;
  using run = vi.spyOn(models.find(({ name }) => name === 'endless').model, 'run');
  const leaving = new AbortController();
  const request = x('FP32', [1], [1]);
  const first = post('endless', request, undefined, { url, signal: leaving.signal });
  await vi.waitUntil(() => run.mock.calls.length > 0, { timeout: 60_000 });
  expect((await post('endless', request, undefined, { url })).status).toBe(429);
  leaving.abort();
  await expect(first).rejects.toThrow();
  await expect(run.mock.results[0].value).rejects.toMatchObject({ name: 'AbortError' });
  expect(await (await fetch(`${url}/metrics`)).text()).toContain(
    'tensorport_queue_size{model="endless"} 0',
  );
});

test("another task's ONNX file loads on first use, and again after a failure", async ({
  onTestFinished,
}) => {
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-server-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const onnx = join(folder, 'model.onnx');
  const embedder = { task: 'embed', model: { client: models[0].model.client } };
  const served = [
    { ...embedder, name: 'with', onnx },
    { ...embedder, name: 'without' },
  ];
  await using other = await createServer(served, { port: 0 });
  const ask = (name) => post(name, pair(four), undefined, { url: other.url });

  expect(await (await ask('with')).json()).toEqual({ error: 'The server failed.' });
  await writeFile(onnx, files.pair);
  expect((await (await ask('with')).json()).outputs[0].data).toEqual([2, 4, 6, 8]);
  expect((await ask('without')).status).toBe(400);
});
