import { createRequire } from 'node:module';
import { createClient } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';
import ort from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { fetchPreprocessing } from '../src/config.js';
import { readImage } from '../src/image.js';
import { buildResNet18 } from '../src/resnet.js';

test.for(['cpu', 'pjrt', 'iree'])('the logits on %s agree with onnxruntime', async (backend) => {
  const photo = createRequire(import.meta.url).resolve('baboon-image/baboon.png');
  const pixels = await readImage(photo, await fetchPreprocessing());
  const bytes = await buildResNet18();

  const peer = await ort.InferenceSession.create(bytes);
  const { logits } = await peer.run({ pixels: new ort.Tensor(pixels.data, pixels.shape) });
  await peer.release();

  await using client = await createClient(backend);
  await using model = await loadModel(bytes, { client });
  using outputs = await model.run({ pixels });
  const ours = await outputs.logits.read();
  expect(outputs.logits.shape).toEqual([1, 1000]);
  expect(Math.max(...ours.map((logit, at) => Math.abs(logit - logits.data[at])))).toBeLessThan(
    1e-4,
  );
});
