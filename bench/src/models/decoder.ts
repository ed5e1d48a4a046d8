import { hostTensor } from '@tensorport/core';
import { ints, typeCode } from '@tensorport/onnx-builder';
import { CACHE_LINKS, DECODER } from './decoder-feeds.js';
import { INT64_END, index, SeededGraph, scalar } from './seeded.js';

const { layers, heads, cacheHeads, depth, hidden, vocabulary } = DECODER;
const WIDTH = heads * depth;
const LOWEST_FLOAT = -3.4028234663852886e38;

/**
 * A Llama-style decoder in the nodes that Optimum exports: RMS norms written out, rotary positions,
 * grouped heads, and a cache that comes in as `past_key_values` and goes out, longer, as `present`.
 */
export function exportedDecoder(): Uint8Array {
  return new Decoder().toModel();
}

class Decoder {
  readonly #graph = new SeededGraph();
  readonly #apply = this.#graph.apply.bind(this.#graph);
  readonly #ids = this.#graph.input('input_ids', 'int64', ['batch', 'length']);
  readonly #mask = this.#graph.input('attention_mask', 'int64', ['batch', 'past + length']);
  readonly #angles = this.#anglesAt(
    this.#graph.input('position_ids', 'int64', ['batch', 'length']),
  );
  readonly #cosines = this.#apply('Unsqueeze', [this.#apply('Cos', [this.#angles]), ints(1)]);
  readonly #sines = this.#apply('Unsqueeze', [this.#apply('Sin', [this.#angles]), ints(1)]);

  toModel(): Uint8Array {
    const graph = this.#graph;
    graph.output('logits', 'float32', ['batch', 'length', vocabulary]);
    for (const [present, past] of Object.entries(CACHE_LINKS)) {
      graph.input(past, 'float32', ['batch', cacheHeads, 'past', depth]);
      graph.output(present, 'float32', ['batch', cacheHeads, 'past + length', depth]);
    }
    const bias = this.#causalBias();
    let x = this.#apply('Gather', [graph.random([vocabulary, WIDTH], 1), this.#ids]);
    for (let layer = 0; layer < layers; layer++) {
      x = this.#apply('Add', [x, this.#attention(this.#normalized(x), bias, layer)]);
      x = this.#apply('Add', [x, this.#feedForward(this.#normalized(x))]);
    }
    graph.node('Identity', [this.#linear(this.#normalized(x), WIDTH, vocabulary)], ['logits']);
    return graph.toModel(14);
  }

  #anglesAt(positions: string): string {
    const rates = Array.from({ length: depth / 2 }, (_, at) => 10_000 ** ((-2 * at) / depth));
    const row = this.#apply('Cast', [this.#apply('Unsqueeze', [positions, ints(1)])], {
      to: typeCode('float32'),
    });
    const outer = this.#apply('MatMul', [hostTensor('float32', [1, depth / 2, 1], rates), row]);
    const half = this.#apply('Transpose', [outer], { perm: [0, 2, 1] });
    return this.#apply('Concat', [half, half], { axis: -1 });
  }

  #causalBias(): string {
    const graph = this.#graph;
    const past = graph.size('past_key_values.0.key', 2);
    const end = this.#apply('Add', [past, graph.size(this.#ids, 1)]);
    const queries = this.#apply('Range', [past, end, index(1)]);
    const keys = this.#apply('Range', [index(0), graph.size(this.#mask, 1), index(1)]);
    const isLater = this.#apply('Greater', [keys, this.#apply('Reshape', [queries, ints(-1, 1)])]);
    const isPadding = this.#apply('Equal', [
      this.#apply('Unsqueeze', [this.#mask, ints(1, 2)]),
      index(0),
    ]);
    const isHidden = this.#apply('Or', [isLater, isPadding]);
    return this.#apply('Where', [isHidden, scalar(LOWEST_FLOAT), scalar(0)]);
  }

  #attention(x: string, bias: string, layer: number): string {
    const graph = this.#graph;
    const [batch, length] = [graph.size(x, 0), graph.size(x, 1)];
    const project = (count: number): string => {
      const shape = graph.list(batch, length, count, depth);
      const split = this.#apply('Reshape', [this.#linear(x, WIDTH, count * depth), shape]);
      return this.#apply('Transpose', [split], { perm: [0, 2, 1, 3] });
    };
    const query = this.#rotated(project(heads));
    const key = this.#cached(this.#rotated(project(cacheHeads)), `${layer}.key`);
    const value = this.#cached(project(cacheHeads), `${layer}.value`);
    const turned = this.#apply('Transpose', [key], { perm: [0, 1, 3, 2] });
    const scores = this.#apply('Mul', [
      this.#apply('MatMul', [query, turned]),
      scalar(depth ** -0.5),
    ]);
    const cut = this.#apply('Slice', [bias, ints(0), graph.list(graph.size(key, 2)), ints(3)]);
    const shares = this.#apply('Softmax', [this.#apply('Add', [scores, cut])], { axis: -1 });
    const mixed = this.#apply('Transpose', [this.#apply('MatMul', [shares, value])], {
      perm: [0, 2, 1, 3],
    });
    return this.#linear(
      this.#apply('Reshape', [mixed, graph.list(batch, length, -1)]),
      WIDTH,
      WIDTH,
    );
  }

  /** Appends to the cache, and repeats each of its heads for the queries that share it. */
  #cached(rows: string, name: string): string {
    const graph = this.#graph;
    const present = `present.${name}`;
    graph.node('Concat', [`past_key_values.${name}`, rows], [present], { axis: -2 });
    const [batch, total] = [graph.size(present, 0), graph.size(present, 2)];
    const shape = graph.list(batch, cacheHeads, heads / cacheHeads, total, depth);
    // The exporter's `expand` turns each size of -1 into 1.
    const ones = this.#apply('ConstantOfShape', [this.#apply('Shape', [shape])], {
      value: ints(1),
    });
    const isKept = this.#apply('Equal', [shape, this.#apply('Mul', [ones, index(-1)])]);
    const repeated = this.#apply('Expand', [
      this.#apply('Unsqueeze', [present, ints(2)]),
      this.#apply('Where', [isKept, ones, shape]),
    ]);
    return this.#apply('Reshape', [repeated, graph.list(batch, heads, total, depth)]);
  }

  #rotated(x: string): string {
    const middle = this.#graph.list(this.#apply('Div', [this.#graph.size(x, 3), index(2)]));
    const low = this.#apply('Slice', [x, ints(0), middle, ints(3), ints(1)]);
    const high = this.#apply('Slice', [x, middle, ints(INT64_END - 1n), ints(3), ints(1)]);
    const turned = this.#apply('Concat', [this.#apply('Neg', [high]), low], { axis: -1 });
    return this.#apply('Add', [
      this.#apply('Mul', [x, this.#cosines]),
      this.#apply('Mul', [turned, this.#sines]),
    ]);
  }

  #feedForward(x: string): string {
    const gate = this.#linear(x, WIDTH, hidden);
    const opened = this.#apply('Mul', [gate, this.#apply('Sigmoid', [gate])]);
    return this.#linear(
      this.#apply('Mul', [opened, this.#linear(x, WIDTH, hidden)]),
      hidden,
      WIDTH,
    );
  }

  #normalized(x: string): string {
    const mean = this.#apply('ReduceMean', [this.#apply('Pow', [x, scalar(2)])], { axes: [-1] });
    const root = this.#apply('Sqrt', [this.#apply('Add', [mean, scalar(1e-5)])]);
    const unit = this.#apply('Mul', [x, this.#apply('Div', [scalar(1), root])]);
    return this.#apply('Mul', [this.#graph.random([WIDTH], 1), unit]);
  }

  #linear(x: string, rows: number, columns: number): string {
    return this.#apply('MatMul', [x, this.#graph.random([rows, columns], rows ** -0.5)]);
  }
}
