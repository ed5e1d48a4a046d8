import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { checksumOf, filesBelow, useHome, useHub, weights } from '@tensorport/mock-hub';
import { beforeEach, expect, test, vi } from 'vitest';
import { fetchModelFile } from '../src/index.js';

const FILE = 'onnx/model.onnx';
const SCRIPT = `require('@tensorport/hub').fetchModelFile('acme/tiny', '${FILE}').catch((error) => console.log(error.message))`;
const HERE = { cwd: import.meta.dirname };
let home: string;

beforeEach(() => {
  home = useHome();
});

const fetchWeights = (options?) => fetchModelFile('acme/tiny', FILE, options);
const expectWeights = async () =>
  expect(readFileSync(await fetchWeights()).equals(weights)).toBe(true);
const parts = () =>
  filesBelow(home)
    .filter((path) => path.endsWith('.incomplete'))
    .map((path) => join(home, path));
const whole = (response, bytes) => response.end(bytes);
const stall = (response, bytes) => response.write(bytes.subarray(0, 1000));
const drop = (response, bytes) =>
  bytes.length <= 100_000
    ? response.end(bytes)
    : response.write(bytes.subarray(0, 100_000), () => setTimeout(() => response.destroy(), 100));
const untilStalled = () =>
  vi.waitUntil(() => parts().some((path) => statSync(path).size === 1000), { timeout: 30_000 });

async function abortAfterStart(hub) {
  hub.send = stall;
  const controller = new AbortController();
  const outcome = fetchWeights({ signal: controller.signal }).catch((error) => error);
  await untilStalled();
  controller.abort();
  expect(await outcome).toBe(controller.signal.reason);
  expect(filesBelow(home).map((path) => join(home, path))).toEqual(parts());
  hub.send = whole;
}

test('a dropped connection is taken up again', async () => {
  const hub = await useHub();
  hub.send = drop;
  await expectWeights();
  expect(hub.sent.at(-1)[1]).toBeGreaterThan(0);
  expect(parts()).toEqual([]);
});

test('an aborted download resumes where it stopped', async () => {
  const hub = await useHub();
  await abortAfterStart(hub);
  await expectWeights();
  expect(hub.sent).toEqual([
    [FILE, 0],
    [FILE, 1000],
  ]);
});

test('a killed download resumes where it stopped', async () => {
  const hub = await useHub();
  hub.send = stall;
  const child = spawn(process.execPath, ['-e', SCRIPT], HERE);
  await untilStalled();
  child.kill('SIGKILL');
  await once(child, 'exit');
  hub.send = whole;
  await expectWeights();
  expect(hub.sent).toEqual([
    [FILE, 0],
    [FILE, 1000],
  ]);
  expect(parts()).toEqual([]);
});

test('a server that ignores ranges still gives the right file', async () => {
  const hub = await useHub();
  await abortAfterStart(hub);
  hub.ranges = false;
  await expectWeights();
  expect(hub.sent).toHaveLength(2);
});

test('a damaged part is downloaded again', async () => {
  const hub = await useHub();
  await abortAfterStart(hub);
  writeFileSync(parts()[0], Buffer.alloc(1000));
  await expectWeights();
});

test('it starts anew where nothing says that the file is the same', async () => {
  const files = { [FILE]: Buffer.alloc(weights.length) };
  const hub = await useHub(files, { bare: true });
  await abortAfterStart(hub);
  files[FILE] = weights;
  await expectWeights();
});

test.for([
  ['large', weights],
  ['small', Buffer.from('{"a": 1}')],
])('a %s file that does not match its checksum is not kept', async ([, bytes]) => {
  const hub = await useHub({ [FILE]: bytes });
  hub.send = (response, right) => response.end(Buffer.alloc(right.length));
  await expect(fetchWeights()).rejects.toThrow(/^BAD_FILE: .*checksum/);
  expect(filesBelow(home)).toEqual([]);
});

test('a full disk is said so, and keeps what fitted', async () => {
  const hub = await useHub();
  const limited = ['-c', 'ulimit -f 100; exec "$0" -e "$1"', process.execPath, SCRIPT];
  const { stdout } = await promisify(execFile)('sh', limited, HERE);
  expect(stdout).toMatch(/^LIMIT_EXCEEDED: .*disk is full.*HF_HUB_CACHE/);
  await expectWeights();
  expect(hub.sent[1][1]).toBeGreaterThan(0);
});

test('processes that want one file download it once, and print nothing', async () => {
  const hub = await useHub();
  hub.send = (response, bytes) => setTimeout(() => response.end(bytes), 1000);
  const child = () => promisify(execFile)(process.execPath, ['-e', SCRIPT], HERE);
  const [first, second] = await Promise.all([child(), child(), expectWeights(), expectWeights()]);
  expect([first, second]).toEqual(Array(2).fill({ stdout: '', stderr: '' }));
  expect(hub.sent).toHaveLength(1);
  expect(filesBelow(join(home, 'hub/models--acme--tiny/blobs'))).toEqual([checksumOf(weights)]);
});
