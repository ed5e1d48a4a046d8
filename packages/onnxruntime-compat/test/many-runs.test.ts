import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { GraphBuilder, typeCode } from '@tensorport/onnx-builder';
import { expect, onTestFinished, test } from 'vitest';

const SCRIPT = fileURLToPath(new URL('fixtures/many-runs.js', import.meta.url));

test('30,000 runs at once fit a small heap, each with the feeds that it was given', async () => {
  const graph = new GraphBuilder();
  const terms = Object.entries({ a: 'uint8', b: 'float32', c: 'int64' }).map(([name, dtype]) =>
    graph.apply('Cast', [graph.input(name, dtype, [3])], { to: typeCode('float32') }),
  );
  graph.node('Sum', terms, ['sum']);
  graph.output('sum', 'float32', [3]);
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-runs-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = join(folder, 'sum.onnx');
  await writeFile(path, graph.toModel());

  const args = ['--max-old-space-size=256', SCRIPT, path];
  expect(await promisify(execFile)(process.execPath, args)).toEqual({
    stdout: '30000\n',
    stderr: '',
  });
}, 120_000);
