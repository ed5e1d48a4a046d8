import {
  divide,
  multiply,
  reduce,
  reduceInPlace,
  reshape,
  sizeOf,
  softmax,
  topK,
  type Value,
} from '@tensorport/graph/ir';
import type { Matrix } from '../../checkpoint/matrix.js';
import { COUNT, type Settings } from '../../checkpoint/settings.js';
import type { Tensors } from '../../checkpoint/tensors.js';
import type { Layer } from '../architecture.js';
import { activationOf, gated, linear } from './dense.js';

const MAX_EXPERTS = 1024;

export interface Mixture {
  /** The key of an expert's width. */
  readonly widthKey: string;
  /** Whether the shares of the chosen experts are scaled to a sum of 1. */
  readonly rescales: boolean;
}

/** A feed-forward layer in which each token takes a weighted sum of the experts that a router rates best. */
export function mixtureOfExperts(
  settings: Settings,
  tensors: Tensors,
  { widthKey, rescales }: Mixture,
): Layer {
  const [outer, inner] = [settings.get('hidden_size', COUNT), settings.get(widthKey, COUNT)];
  const count = settings.countUpTo('num_local_experts', MAX_EXPERTS);
  const chosenCount = settings.get('num_experts_per_tok', COUNT);
  if (chosenCount > count) {
    throw settings.damaged('num_experts_per_tok', `must be at most the ${count} experts`);
  }
  const activation = activationOf(settings);
  const router = linear(tensors, 'ffn_gate_inp', [count, outer]);
  const isFused = tensors.has('ffn_gate_up_exps');
  const gate = isFused ? undefined : tensors.experts('ffn_gate_exps', count, inner, outer);
  const up = isFused
    ? tensors.experts('ffn_gate_up_exps', count, 2 * inner, outer)
    : tensors.experts('ffn_up_exps', count, inner, outer);
  const down = tensors.experts('ffn_down_exps', count, outer, inner);
  return (x) => {
    const rated = softmax(router(x), [1]);
    const [best, choices] = topK(rated, chosenCount, { axis: 1, largest: true }) as [Value, Value];
    const shares = rescales ? divide(best, reduceInPlace(best, 'add', [1])) : best;
    const chosen = (matrix: Matrix) => (rows: Value) => matrix.timesChosen(rows, choices, count);
    const layers = { gate: gate && chosen(gate), up: chosen(up), down: chosen(down) };
    const results = gated(activation, layers, inner)(reshape(x, [sizeOf(x, 0), 1, outer]));
    return reduce(multiply(results, reshape(shares, [...shares.shape, 1])), 'add', [1]);
  };
}
