import { hostTensor } from '@tensorport/core';
import { ints } from '@tensorport/onnx-builder';
import type { Feeds } from '../sides/session.js';
import { uniform } from '../statistics.js';
import { INT64_END, SeededGraph, scalar } from './seeded.js';

/** The dimensions of a transformer. */
export interface Dimensions {
  readonly layers: number;
  readonly width: number;
  readonly heads: number;
  readonly hidden: number;
}

const VOCABULARY = 1000;

/** The multiplications and additions in the matrix products of one run. */
export function operationsOf(
  { layers, width, hidden }: Dimensions,
  batch: number,
  length: number,
): number {
  return 2 * layers * batch * length * width * (4 * width + 2 * hidden + 2 * length);
}

/** Full rows of tokens for `exportedEncoder`, the same every time. */
export function encoderFeeds(batch: number, length: number): Feeds {
  const draw = uniform(2);
  const ids = Array.from({ length: batch * length }, () => draw(0, VOCABULARY - 1));
  return {
    ids: hostTensor('int64', [batch, length], ids),
    mask: hostTensor('int64', [batch, length], new Int32Array(ids.length).fill(1)),
  };
}

/**
 * A pre-norm encoder with random weights, in the nodes that `torch.onnx.export(dynamo=True)` of
 * PyTorch 2.10 writes for Linear, LayerNorm, GELU and scaled_dot_product_attention.
 */
export function exportedEncoder(dimensions: Dimensions): Uint8Array {
  return new Encoder(dimensions).toModel();
}

class Encoder {
  readonly #graph = new SeededGraph();
  readonly #apply = this.#graph.apply.bind(this.#graph);
  readonly #ids = this.#graph.input('ids', 'int64', ['batch', 'length']);
  readonly #mask = this.#graph.input('mask', 'int64', ['batch', 'length']);
  readonly #sizes = [0, 1].map((start) =>
    this.#apply('Shape', [this.#ids], { start, end: start + 1 }),
  );

  constructor(readonly dimensions: Dimensions) {}

  toModel(): Uint8Array {
    const { layers, width, hidden } = this.dimensions;
    const isKept = this.#apply('Cast', [this.#mask], { to: 9 });
    const spread = this.#apply('Unsqueeze', [isKept, ints(1, 2)]);
    const bias = this.#apply('Where', [spread, scalar(0), scalar(-Infinity)]);
    let x = this.#apply('Gather', [this.#graph.random([VOCABULARY, width], 1), this.#ids], {
      axis: 0,
    });
    for (let layer = 0; layer < layers; layer++) {
      x = this.#apply('Add', [x, this.#attention(this.#normalized(x), bias)]);
      const inner = this.#apply('Gelu', [this.#linear(this.#normalized(x), width, hidden)]);
      x = this.#apply('Add', [x, this.#linear(inner, hidden, width)]);
    }
    this.#graph.output(this.#normalized(x), 'float32', ['batch', 'length', width]);
    return this.#graph.toModel(20);
  }

  #attention(x: string, bias: string): string {
    const { width, heads } = this.dimensions;
    const project = (): string =>
      this.#headsSwapped(this.#view(this.#linear(x, width, width), heads, width / heads));
    const scaled = (value: string): string =>
      this.#apply('Mul', [value, hostTensor('float32', [1], [(width / heads) ** -0.25])]);
    const [query, key, value] = [project(), project(), project()];
    const scores = this.#apply('MatMul', [scaled(query), scaled(this.#transposed(key))]);
    const shares = this.#apply('Softmax', [this.#apply('Add', [scores, bias])], { axis: -1 });
    const safe = this.#apply('Where', [this.#apply('IsNaN', [shares]), scalar(0), shares]);
    const mixed = this.#headsSwapped(this.#apply('MatMul', [safe, value]));
    return this.#linear(this.#view(mixed, width), width, width);
  }

  /** The exporter swaps the last two axes by way of three dimensions. */
  #transposed(key: string): string {
    const shape = this.#apply('Shape', [key], { start: 0 });
    const part = (start: number | bigint, end: number | bigint): string =>
      this.#apply('Slice', [shape, ints(start), ints(end)]);
    const [outer, length, depth] = [part(-INT64_END, -2), part(-2, -1), part(-1, INT64_END - 1n)];
    const flatShape = this.#apply('Concat', [ints(-1), length, depth], { axis: 0 });
    const flat = this.#apply('Reshape', [key, flatShape]);
    const swapped = this.#apply('Transpose', [flat], { perm: [0, 2, 1] });
    const fullShape = this.#apply('Concat', [outer, depth, length], { axis: 0 });
    return this.#apply('Reshape', [swapped, fullShape]);
  }

  #headsSwapped(x: string): string {
    return this.#apply('Transpose', [x], { perm: [0, 2, 1, 3] });
  }

  #view(x: string, ...inner: number[]): string {
    const shape = this.#apply('Concat', [...this.#sizes, ints(...inner)], { axis: 0 });
    return this.#apply('Reshape', [x, shape], { allowzero: 1 });
  }

  #linear(x: string, depth: number, columns: number): string {
    const product = this.#apply('MatMul', [x, this.#graph.random([depth, columns], depth ** -0.5)]);
    return this.#apply('Add', [product, this.#graph.random([columns], 0.1)]);
  }

  #normalized(x: string): string {
    const { width } = this.dimensions;
    const inputs = [x, this.#graph.random([width], 1), this.#graph.random([width], 0.1)];
    return this.#apply('LayerNormalization', inputs, { axis: -1, epsilon: { float: 1e-5 } });
  }
}
