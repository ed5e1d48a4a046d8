import { hostTensor, type Tensor } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';
import { phonemeIds } from './phonemes.js';
import type { Voice } from './voice.js';

/** The sound of the text, as samples from -1 to 1 at the voice's rate. */
export async function speak(text: string, voice: Voice): Promise<Float32Array> {
  const ids = await phonemeIds(text, voice);
  const { noise_scale, length_scale, noise_w } = voice.inference;
  await using model = await loadModel(voice.path);
  using outputs = await model.run({
    input: hostTensor('int64', [1, ids.length], ids),
    input_lengths: hostTensor('int64', [1], [ids.length]),
    scales: hostTensor('float32', [3], [noise_scale, length_scale, noise_w]),
  });
  return (await (outputs.output as Tensor).read()) as Float32Array;
}
