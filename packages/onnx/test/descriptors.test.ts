import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, onTestFinished, test } from 'vitest';

const SCRIPT = fileURLToPath(new URL('fixtures/few-descriptors.js', import.meta.url));

test.for([
  ['the default client', [], 'cpu', ['load', 'save', 'reopen']],
  ['pjrt', ['pjrt'], 'pjrt', ['connect', 'load', 'save', 'reopen']],
  ['iree', ['iree'], 'iree', ['connect', 'load', 'run', 'save', 'reopen']],
])(
  'on %s, a lack of file descriptors is LIMIT_EXCEEDED, and is not remembered',
  async ([, choice, backend, steps]) => {
    const folder = await mkdtemp(join(tmpdir(), 'tensorport-descriptors-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const graph = new GraphBuilder();
    graph.node('Neg', [graph.input('x', 'float32', [2])], ['y']);
    graph.output('y', 'float32', [2]);
    const path = join(folder, 'model.onnx');
    await writeFile(path, graph.toModel());

    const command = ['-c', 'ulimit -n 96; exec "$@"', 'sh', process.execPath, SCRIPT, path];
    const env = { ...process.env, TENSORPORT_COMPILE_CACHE: join(folder, 'cache') };
    const { stdout } = await promisify(execFile)('sh', [...command, ...choice], { env });
    const { codes, ...outcome } = JSON.parse(stdout);
    expect(new Set(Object.values(codes).flat())).toEqual(new Set(['LIMIT_EXCEEDED']));
    for (const step of steps) expect(codes[step], step).toEqual(['LIMIT_EXCEEDED']);
    expect(outcome).toEqual({ backend, results: Array(2).fill([-1, -2]) });
  },
);
