import { type AbortOptions, TensorportError } from '@tensorport/core';
import { openWeights } from '@tensorport/weights-mmap';
import type { ChooseDialect, Dialect, Opened } from './checkpoint.js';
import { ggufSettings } from './gguf-settings.js';
import { Settings, TEXT } from './settings.js';
import { TensorFile } from './tensor-file.js';
import { type Naming, Tensors } from './tensors.js';

const NAMING: Naming = {
  namesOf(name, layer) {
    const stem = layer === undefined ? name : `blk.${layer}.${name}`;
    // Early files have a tensor for each expert.
    return [`${stem}.weight`, `${stem.replace(/_exps$/, '.#')}.weight`];
  },
  isTransposed: false,
  hasOptionalBiases: true,
};

/** Opens a GGUF file, or any part of a split one. */
export async function openGguf<D extends Dialect>(
  path: string,
  choose: ChooseDialect<D>,
  options: AbortOptions,
): Promise<Opened<D>> {
  const weights = await openWeights(path, { ...options, packLists: 'tokenizer.' });
  try {
    if (weights.format !== 'gguf') {
      throw new TensorportError('BAD_FILE', `${path} is ${weights.format}, not GGUF.`, {
        fix: 'Pass the folder that has its config.json.',
      });
    }
    const name = new Settings(path, weights.metadata).get('general.architecture', TEXT);
    const dialect = choose(name, 'gguf', path);
    const file = new TensorFile(path, weights);
    return {
      format: 'gguf',
      dialect,
      settings: ggufSettings(path, weights.metadata, file, { name, ...dialect.gguf }),
      tensors: new Tensors(file, NAMING),
      [Symbol.dispose]: () => weights.dispose(),
    };
  } catch (error) {
    weights.dispose();
    throw error;
  }
}
