import { fetchModelFile } from '@tensorport/hub';
import { expect, test } from 'vitest';
import { openWeights } from '../src/index.js';
import {
  askPython,
  expectToMatch,
  FIRST_RUN_TIMEOUT,
  type Manifest,
  skipWithoutPython,
} from './python/manifest.js';

skipWithoutPython();

test.each([
  ['openai-community/gpt2', 'wte.weight', 'float32'],
  ['HuggingFaceTB/SmolLM2-135M-Instruct', 'model.embed_tokens.weight', 'bfloat16'],
])(
  '%s reads as it does in Python',
  { timeout: FIRST_RUN_TIMEOUT },
  async (model, embedding, dtype) => {
    const path = await fetchModelFile(model, 'model.safetensors');
    const manifest = await askPython<Manifest>('read_safetensors.py', path);

    using weights = await openWeights(path);
    expect(weights.info(embedding).dtype).toBe(dtype);
    expectToMatch(weights, manifest);
  },
);
