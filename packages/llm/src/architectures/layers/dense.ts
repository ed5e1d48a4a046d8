// Normalizations and dense layers.

import {
  add,
  elementwise,
  gelu,
  maximum,
  multiply,
  normalization,
  partsAlong,
  tanhGelu,
  type Value,
} from '@tensorport/graph/ir';
import { COUNT, NOT_NEGATIVE, type Settings } from '../../checkpoint/settings.js';
import type { Part, Tensors } from '../../checkpoint/tensors.js';
import type { Layer, Norm } from '../architecture.js';

const silu: Layer = (x) => multiply(x, elementwise('logistic', x));

const ACTIVATIONS: Readonly<Record<string, Layer>> = {
  silu,
  swish: silu,
  gelu,
  gelu_new: tanhGelu,
  gelu_fast: tanhGelu,
  gelu_pytorch_tanh: tanhGelu,
  relu: (x) => maximum(x, 0),
};

export function activationOf(settings: Settings, key = 'hidden_act'): Layer {
  return settings.choose(key, ACTIVATIONS);
}

/** The file has each scale less `offset`. */
export function rmsNorm(settings: Settings, offset = 0): Norm {
  const epsilon = settings.get('rms_norm_eps', NOT_NEGATIVE);
  return (tensors, name, length) => {
    const scale = tensors.vector(name, length, offset);
    return (x) => multiply(normalization(x, epsilon, false) as Value, scale);
  };
}

export function layerNorm(settings: Settings, hasBias = true): Norm {
  const epsilon = settings.get('layer_norm_epsilon', NOT_NEGATIVE);
  return (tensors, name, length) => {
    const scale = tensors.vector(name, length);
    const bias = tensors.bias(name, length, hasBias);
    return (x) => plus(multiply(normalization(x, epsilon, true) as Value, scale), bias);
  };
}

export function linear(
  tensors: Tensors,
  name: string,
  [rowCount, depth]: readonly [number, number],
  hasBias = false,
): Layer {
  const matrix = tensors.matrix(name, rowCount, depth);
  const bias = tensors.bias(name, rowCount, hasBias);
  return (x) => plus(matrix.times(x), bias);
}

/** Several layers of one input. Those that can be are one product. */
export function linears(
  tensors: Tensors,
  parts: readonly Part[],
  depth: number,
  hasBias = false,
): (x: Value) => Value[] {
  const matrix = parts.length > 1 ? tensors.stacked(parts, depth) : undefined;
  if (!matrix) {
    const [name, rowCount] = parts.at(-1) as Part;
    const others =
      parts.length > 1 ? linears(tensors, parts.slice(0, -1), depth, hasBias) : () => [];
    const last = linear(tensors, name, [rowCount, depth], hasBias);
    return (x) => [...others(x), last(x)];
  }
  const lengths = parts.map(([, rowCount]) => rowCount);
  const biases = parts.map(([name, rowCount]) => tensors.bias(name, rowCount, hasBias));
  return (x) => partsAlong(matrix.times(x), 1, lengths).map((y, at) => plus(y, biases[at]));
}

function plus(x: Value, bias: Value | undefined): Value {
  return bias ? add(x, bias) : x;
}

export interface GatedOptions {
  readonly hasBias?: boolean | undefined;
  /** Whether `ffn_up` has the rows of the gate, and then its own. */
  readonly isFused?: boolean;
  /** The key of its width, and what follows each tensor's name. */
  readonly widthKey?: string;
  readonly suffix?: string;
}

/** `down(activation(gate(x)) × up(x))`. */
export function gatedFeedForward(
  settings: Settings,
  tensors: Tensors,
  { hasBias, isFused, widthKey = 'intermediate_size', suffix = '' }: GatedOptions = {},
): Layer {
  const [outer, inner] = [settings.get('hidden_size', COUNT), settings.get(widthKey, COUNT)];
  const gate = isFused ? undefined : linear(tensors, `ffn_gate${suffix}`, [inner, outer], hasBias);
  const up = linear(tensors, `ffn_up${suffix}`, [gate ? inner : 2 * inner, outer], hasBias);
  const down = linear(tensors, `ffn_down${suffix}`, [outer, inner], hasBias);
  return gated(activationOf(settings), { gate, up, down }, inner);
}

/** With no `gate`, `up` gives both, each `width` wide. */
export function gated(
  activation: Layer,
  { gate, up, down }: { gate: Layer | undefined; up: Layer; down: Layer },
  width: number,
): Layer {
  return (x) => {
    const both = gate ? [gate(x), up(x)] : partsAlong(up(x), x.shape.length - 1, [width, width]);
    return down(multiply(activation(both[0] as Value), both[1] as Value));
  };
}
