import { type HostTensor, hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { uniform } from '../statistics.js';

/** One more than the greatest int64. */
export const INT64_END = 2n ** 63n;

/** A float32 of no dimensions. */
export const scalar = (value: number): HostTensor => hostTensor('float32', [], [value]);

/** An int64 of no dimensions. */
export const index = (value: number): HostTensor => hostTensor('int64', [], [value]);

/** Floats from `-bound` to `bound`, the same ones for the same seed. */
export function noise(seed: number, length: number, bound = 1): Float32Array {
  const draw = uniform(seed);
  return new Float32Array(length).map(() => (bound * draw(-1000, 1000)) / 1000);
}

/** A graph whose weights are random, and the same every time. */
export class SeededGraph extends GraphBuilder {
  readonly #seeds = uniform(1);

  random(shape: readonly number[], bound: number): string {
    const length = shape.reduce((a, b) => a * b);
    return this.weight(hostTensor('float32', shape, noise(this.#seeds(0, 2 ** 31), length, bound)));
  }

  /** `x.size(axis)`, as PyTorch's TorchScript exporter writes it. */
  size(x: string, axis: number): string {
    return this.apply('Gather', [this.apply('Shape', [x]), index(axis)], { axis: 0 });
  }

  /** A list of sizes, as that exporter gives one to Reshape or Expand. */
  list(...sizes: readonly (string | number)[]): string {
    const parts = sizes.map((size) =>
      typeof size === 'number'
        ? hostTensor('int64', [1], [size])
        : this.apply('Unsqueeze', [size, hostTensor('int64', [1], [0])]),
    );
    return this.apply('Concat', parts, { axis: 0 });
  }

  /** A square convolution that pads to keep the size, with weights that keep a ReLU's scale. */
  convolution(x: string, from: number, to: number, { side = 3, stride = 1 } = {}): string {
    const weights = this.random([to, from, side, side], Math.sqrt(6 / (from * side * side)));
    return this.apply('Conv', [x, weights, this.random([to], 0.1)], {
      dilations: [1, 1],
      group: 1,
      kernel_shape: [side, side],
      pads: new Array(4).fill((side - 1) / 2),
      strides: [stride, stride],
    });
  }
}
