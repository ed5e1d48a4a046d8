import { afterAll, beforeEach, expect, test } from 'vitest';
import { loadModel, type Model } from '../src/index.js';
import { fetched } from './fetched.js';
import {
  bytesInUse,
  client,
  expectClose,
  failure,
  listen,
  onCpu,
  openPeer,
  runHere,
} from './peer.js';
import { tokens } from './tokens.js';

let model: Model;
let peer: Awaited<ReturnType<typeof openPeer>>;

beforeEach(async ({ skip }) => {
  if (model) return;
  const path = await fetched(skip, 'Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx');
  [model, peer] = await Promise.all([loadModel(path, { client }), openPeer(path)]);
}, 300_000);
afterAll(() => Promise.all([model?.dispose(), peer?.[Symbol.asyncDispose]()]));

async function expectPeersResult(batch, length) {
  const feeds = tokens(batch, length);
  expectClose(await runHere(model, feeds), await peer.run(feeds), { absolute: 1e-4, relative: 0 });
}

test('one trace serves every length from 2 to 512', async () => {
  using traces = listen('tensorport:trace');
  for (const length of [512, 2, 12, 32, 77, 384]) await expectPeersResult(1, length);
  expect(traces.messages).toHaveLength(1);
  for (const [batch, length] of [
    [3, 3],
    [2, 511],
    [12, 20],
  ]) {
    await expectPeersResult(batch, length);
  }
  expect(traces.messages).toHaveLength(onCpu ? 1 : 2);
});

test('a length of 1 agrees with the peer', async () => {
  await expectPeersResult(1, 1);
  await expectPeersResult(5, 1);
});

test('the weights are on the device once, whatever has been compiled', async () => {
  await expectPeersResult(1, 12);
  await expectPeersResult(3, 3);
  const parameters = 22_565_376;
  expect(bytesInUse() / (4 * parameters)).toBeCloseTo(1, 1);
});

test('a token past the vocabulary is an error that names the node', async () => {
  const feeds = tokens(1, 12);
  feeds.input_ids.data[5] = 30522n;
  await expect(model.run(feeds)).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'word_embeddings/Gather" (Gather)', '30521', '30522'),
  );
  await expectPeersResult(1, 12);
});

test('an input that is too long, or unlike the others, gives both sizes', async () => {
  await expect(model.run(tokens(1, 513))).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', '(Add)', '513', '512'),
  );
  const uneven = { ...tokens(1, 12), attention_mask: tokens(1, 9).attention_mask };
  await expect(model.run(uneven)).rejects.toMatchObject(failure('INVALID_ARGUMENT', '12', '9'));
  await expectPeersResult(1, 12);
});
