import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { openWeights } from '../src/index.js';
import {
  askPython,
  expectToMatch,
  FIRST_RUN_TIMEOUT,
  type Manifest,
  skipWithoutPython,
} from './python/manifest.js';

/** The functions of each script in python/ that write a file. */
const CASES = {
  safetensors: [
    'every_dtype',
    'packed_float4',
    'scalars_and_empty_tensors',
    'no_tensors',
    'unusual_names_and_metadata',
    'sharded',
  ],
  gguf: [
    'every_type',
    'every_metadata_type',
    'custom_alignment',
    'split',
    'split_with_metadata_apart',
    'split_with_custom_alignment',
  ],
  onnx: [
    'raw_data',
    'typed_fields',
    'external_data_in_one_file',
    'external_data_in_many_files',
    'metadata_props',
  ],
};

const root = mkdtempSync(join(tmpdir(), 'tensorport python-'));
afterAll(() => rmSync(root, { recursive: true }));
skipWithoutPython();

const runs: Record<string, Promise<Record<string, Manifest>>> = {};

/** Each format's script runs once, for the first test that needs it. */
async function written(format: string, name: string): Promise<Manifest> {
  runs[format] ??= askPython(`write_${format}.py`, mkdtempSync(join(root, format)));
  return (await runs[format])[name] ?? expect.unreachable(`Python wrote no ${name}.`);
}

describe.each(Object.entries(CASES))(
  '%s from Python',
  { timeout: FIRST_RUN_TIMEOUT },
  (format, names) => {
    test.each(names)('reads back exactly: %s', async (name) => {
      const manifest = await written(format, name);

      for (const path of [manifest.path, ...(manifest.otherPaths ?? [])]) {
        using weights = await openWeights(path);
        expect(weights.format).toBe(format);
        expectToMatch(weights, manifest);
      }
    });
  },
);

describe('gguf from Python', { timeout: FIRST_RUN_TIMEOUT }, () => {
  test('is refused as big-endian if it is', async () => {
    const { path } = await written('gguf', 'big_endian');

    await expect(openWeights(path)).rejects.toThrow(/^UNSUPPORTED: .*model\.gguf is a big-endian/);
  });

  test('explains that a block-quantized tensor has only bytes', async () => {
    using weights = await openWeights((await written('gguf', 'every_type')).path);

    expect(() => weights.get('Q4_K')).toThrow(/^UNSUPPORTED: .*Q4_K.*bytes/);
  });
});
