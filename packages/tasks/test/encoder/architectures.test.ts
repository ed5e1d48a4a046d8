import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import pjrt from '@tensorport/pjrt';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { knowsArchitecture } from '../../src/encoder/architectures.js';
import { CASES } from './cases.js';
import { errorOf, folderOf, POOLINGS } from './small-models.js';

const noPython = await whyPythonCannotRun();
const client = await createClient(cpu);
afterAll(() => client.dispose());
beforeAll(async () => void (noPython || (await folderOf('bert'))));
beforeEach(({ skip }) => void (noPython && skip(noPython)));

describe('a folder that transformers wrote', () => {
  const names = Object.keys(CASES);

  it.each(names)(
    "gives PyTorch's states for %s, however its settings are spelled",
    async (name) => {
      expect(knowsArchitecture(CASES[name].config)).toBe(true);
      expect(await errorOf(name, '.', { client, output: POOLINGS })).toBeLessThan(1e-4);
      expect(await errorOf(name, 'saved', { client, output: ['cls'] })).toBeLessThan(1e-4);
      expect(await errorOf(name, 'saved', { client, output: ['last-token'] })).toBeLessThan(1e-4);
    },
  );

  const hasHead = (name: string) => [undefined, 'gamma'].includes(CASES[name].saved);
  it.each(names.filter(hasHead))("gives PyTorch's logits for %s", async (name) => {
    expect(await errorOf(name, '.', { client, output: 'logits' })).toBeLessThan(1e-4);
  });

  it.each(names.filter((name) => !hasHead(name)))('says that %s has no head', async (name) => {
    await expect(errorOf(name, '.', { client, output: 'logits' })).rejects.toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringContaining('has no head'),
    });
  });

  it.each([
    ['mpnet', POOLINGS],
    ['modernbert', 'logits'],
    ['qwen3', 'logits'],
  ] as const)('gives the same on pjrt for %s', async (name, output) => {
    await using other = await createClient(pjrt);
    expect(await errorOf(name, '.', { client: other, output })).toBeLessThan(1e-4);
  });
});

describe('an export to ONNX', () => {
  it.each([
    ['last_hidden_state.onnx', POOLINGS],
    ['logits.onnx', 'logits'],
    ['sentence_embedding.onnx', ['last-token']],
  ] as const)("gives PyTorch's results from %s", async (file, output) => {
    expect(await errorOf('bert', file, { client, output })).toBeLessThan(1e-4);
  });

  it.each([
    ['last_hidden_state.onnx', 'logits', 'no head'],
    ['sentence_embedding.onnx', 'logits', 'no head'],
    ['logits.onnx', ['mean'], 'no hidden states'],
  ] as const)('says what %s lacks for %s', async (file, output, words) => {
    await expect(errorOf('bert', file, { client, output })).rejects.toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringContaining(words),
    });
  });
});
