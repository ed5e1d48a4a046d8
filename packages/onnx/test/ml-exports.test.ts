// Models as skl2onnx and onnxmltools write them.

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor } from '@tensorport/core';
import { runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, expectClose, onCpu, openPeer, runHere } from './peer.js';

const obstacle = await whyPythonCannotRun();
const folder = await mkdtemp(join(tmpdir(), 'tensorport-classical-'));
afterAll(() => rm(folder, { recursive: true }));

// What a compiler makes of each operator is checked on single nodes.
test.skipIf(obstacle || !onCpu)(
  "scikit-learn, XGBoost and LightGBM give the peer's answers",
  { timeout: 600_000 },
  async () => {
    const script = new URL('python/classical_models.py', import.meta.url);
    const feeds = JSON.parse(await runPython('writers', script, [folder]));
    for (const [name, { dtype, shape, data }] of Object.entries(feeds)) {
      const path = join(folder, `${name}.onnx`);
      await using model = await loadModel(path, { client });
      await using peer = await openPeer(path);
      const X = hostTensor(
        dtype,
        shape,
        data.map((x) => x ?? Number.NaN),
      );
      const expected = await peer.run({ X });
      // The last takes the way of a repeated call.
      for (const _ of [1, 2]) {
        const actual = await runHere(model, { X });
        expect(() => expectClose(actual, expected, { absolute: 1e-4 }), name).not.toThrow();
      }
    }
  },
);
