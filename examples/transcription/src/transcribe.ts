import { loadModel } from '@tensorport/onnx';
import { decode } from './decode.js';
import { logMel } from './features.js';
import type { ModelFiles } from './model-files.js';
import { intoWindows } from './windows.js';

/** The text of each window of the sound that has any, as soon as it is known. */
export async function* transcribe(
  samples: Float32Array,
  files: ModelFiles,
): AsyncGenerator<string> {
  await using encoder = await loadModel(files.encoder);
  await using decoder = await loadModel(files.decoder);
  for (const window of intoWindows(samples)) {
    const tokens = await decode({ encoder, decoder, config: files.config }, logMel(window));
    if (tokens.length === 0) continue;
    yield files.tokenizer.decode(tokens, { skip_special_tokens: true }).trim();
  }
}
