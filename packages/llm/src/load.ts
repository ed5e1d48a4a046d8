import { Activity, pathOf } from '@tensorport/core/backend';
import { defaultClient } from '@tensorport/graph';
import type { LoadGeneratorOptions, TextGenerator } from './api.js';
import { checkLoadOptions } from './arguments.js';
import { openNetwork } from './checkpoint/open-network.js';
import type { Decoder, DecoderOptions } from './decoder/decoder.js';
import { openPagedDecoder } from './decoder/paged-decoder.js';
import { LoadedGenerator } from './generator.js';
import { type Location, locate } from './locate.js';
import { openTokenizer } from './text/open-tokenizer.js';

/**
 * Opens a chat model from a GGUF file, a Hugging Face folder of safetensors, or an ONNX decoder or its folder.
 *
 * @example
 * ```ts
 * await using generator = await loadGenerator('model.gguf');
 * const reply = generator.generate([{ role: 'user', content: 'Hello' }], { maxTokens: 64 });
 * for await (const piece of reply) process.stdout.write(piece.text);
 * ```
 * @public
 */
export function loadGenerator(
  source: string | URL,
  options?: LoadGeneratorOptions,
): Promise<TextGenerator> {
  return new Activity('generator').perform(options, async (signal) => {
    const { chatTemplate, queueLimit, ...checked } = checkLoadOptions(options);
    const location = await locate(pathOf(source, 'source'));
    // Its thread works while this one builds the model.
    const opening = openTokenizer(location, { chatTemplate, signal });
    opening.catch(() => {});
    let decoder: Decoder | undefined;
    try {
      const client = checked.client ?? (await defaultClient());
      decoder = await openDecoder(location, { ...checked, client });
      return new LoadedGenerator({ client, decoder, tokenizer: await opening, queueLimit });
    } catch (error) {
      await Promise.allSettled([
        opening.then((tokenizer) => tokenizer[Symbol.asyncDispose]()),
        decoder?.[Symbol.asyncDispose](),
      ]);
      throw error;
    }
  });
}

async function openDecoder(location: Location, options: DecoderOptions): Promise<Decoder> {
  if ('onnx' in location) {
    return (await import('./onnx/onnx-decoder.js')).openOnnxDecoder(location.onnx, options);
  }
  // The views of its files outlive it.
  using network = await openNetwork(location, options);
  return await openPagedDecoder(network, options);
}
