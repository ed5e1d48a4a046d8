import type { HostTensor, Tensor } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';
import { fetchLabels } from './config.js';
import { buildResNet18 } from './resnet.js';

/** A class, and how likely the model finds it. */
export interface Guess {
  readonly label: string;
  readonly probability: number;
}

/** Every class for one image, the likeliest first. */
export async function classify(pixels: HostTensor): Promise<Guess[]> {
  const labels = await fetchLabels();
  await using model = await loadModel(await buildResNet18());
  using outputs = await model.run({ pixels });
  const logits = await (outputs.logits as Tensor).as('float32').read();
  return softmax([...logits])
    .map((probability, index) => ({ label: labels[index] as string, probability }))
    .sort((a, b) => b.probability - a.probability);
}

function softmax(logits: readonly number[]): number[] {
  const greatest = Math.max(...logits);
  const powers = logits.map((logit) => Math.exp(logit - greatest));
  const total = powers.reduce((sum, power) => sum + power);
  return powers.map((power) => power / total);
}
