// Takes what a tokenizer needs from a GGUF's header, undecoded, for another thread.

import { TensorportError } from '@tensorport/core';
import { type MetadataValue, openWeights, type PackedList } from '@tensorport/weights-mmap';

export interface StoredList extends Pick<PackedList, 'type' | 'length'> {
  readonly bytes: Uint8Array;
}

export interface StoredTokenizer {
  readonly path: string;
  readonly values: Readonly<Record<string, MetadataValue>>;
  /** By what follows `tokenizer.ggml.` in their keys. */
  readonly lists: Readonly<Record<string, StoredList>>;
}

const LISTS = ['tokens', 'merges', 'scores', 'token_type'];

export async function readGgufTokenizer(
  path: string,
  signal?: AbortSignal,
): Promise<StoredTokenizer> {
  using weights = await openWeights(path, { packLists: 'tokenizer.', signal });
  if (weights.format !== 'gguf')
    throw new TensorportError('BAD_FILE', `${path} is not a GGUF file.`);
  const lists: Record<string, StoredList> = {};
  for (const name of LISTS) {
    const list = weights.packedLists.get(`tokenizer.ggml.${name}`);
    if (list)
      lists[name] = { type: list.type, length: list.length, bytes: await list.read({ signal }) };
  }
  const values = Object.entries(weights.metadata).filter(
    ([key, value]) =>
      (key.startsWith('tokenizer.') || key === 'general.name') && !Array.isArray(value),
  );
  return { path, values: Object.fromEntries(values), lists };
}
