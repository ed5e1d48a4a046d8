import type { AbortOptions } from '@tensorport/core';
import { paced } from '@tensorport/core/backend';
import { architectureOf } from '../architectures/index.js';
import { readTransformer } from '../architectures/layers/transformer.js';
import type { Network } from '../decoder/network.js';
import { openGguf } from './gguf.js';

/**
 * The network of a GGUF file or of a Hugging Face folder, with every setting and shape checked. Its weights
 * are views of the files, which disposing it closes.
 */
export async function openNetwork(
  source: { gguf: string } | { folder: string },
  options: AbortOptions,
): Promise<Network & Disposable> {
  const checkpoint = await ('gguf' in source
    ? openGguf(source.gguf, architectureOf, options)
    : (await import('./folder.js')).openFolder(source.folder, architectureOf, options));
  try {
    const design = checkpoint.dialect.design(checkpoint);
    const network = await paced(readTransformer(checkpoint, design), options.signal);
    checkpoint.tensors.checkAllRead();
    return { ...network, [Symbol.dispose]: checkpoint[Symbol.dispose] };
  } catch (error) {
    checkpoint[Symbol.dispose]();
    throw error;
  }
}
