import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useHome, useHub, weights } from '@tensorport/mock-hub';
import { runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { expect, test } from 'vitest';
import { fetchModelFolder, withSnapshot } from '../src/index.js';

test("huggingface_hub and tensorport find each other's downloads", { timeout: 900_000 }, async ({
  skip,
}) => {
  const reason = await whyPythonCannotRun();
  skip(reason !== undefined, reason);
  useHome();
  const other = weights.toReversed();
  const hub = await useHub({
    'onnx/model.onnx': weights,
    'model.safetensors': other,
    'config.json': '{}',
  });
  const folder = await withSnapshot('acme/tiny', async (snapshot) => {
    await snapshot.has('modules.json');
    return snapshot.fetch(['onnx/model.onnx']);
  });

  const report = JSON.parse(
    await runPython('exporters', new URL('python/client.py', import.meta.url)),
  );
  const path = join(folder, 'onnx/model.onnx');
  expect(report).toEqual({
    warnings: [],
    offline: path,
    online: path,
    knowsAbsence: true,
    config: '{}',
  });
  expect(hub.sent.map(([name]) => name)).toEqual([
    'onnx/model.onnx',
    'config.json',
    'model.safetensors',
  ]);

  hub.stop();
  expect(await fetchModelFolder('acme/tiny', ['config.json', 'model.safetensors'])).toBe(folder);
  expect(readFileSync(join(folder, 'model.safetensors')).equals(other)).toBe(true);
});
