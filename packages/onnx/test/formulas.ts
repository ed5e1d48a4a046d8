import { hostTensor, toFloat32 } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { loadModel } from '../src/index.js';
import { expectClose, runHere } from './peer.js';

const OPERATIONS = {
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  Div: (a, b) => a / b,
  Max: Math.max,
  Min: Math.min,
  Reciprocal: (x) => 1 / x,
  Sqrt: (x) => Math.sqrt(x),
  Neg: (x) => -x,
  Abs: (x) => Math.abs(x),
  Floor: (x) => Math.floor(x),
  Identity: (x) => x,
  Exp: (x) => Math.exp(x),
  Log: (x) => Math.log(x),
  Pow: (a, b) => a ** b,
};

/** Builds a graph, and works out each of its values beside it. */
export class Formulas {
  graph = new GraphBuilder();
  feeds = {};
  expected = {};

  constructor(dtype = 'float32') {
    this.dtype = dtype;
  }

  rounded(values, dtype = this.dtype) {
    if (dtype === 'float64') return values;
    return [...toFloat32(hostTensor(dtype, [values.length], values))];
  }

  input(values) {
    const name = this.graph.input(`x${Object.keys(this.feeds).length}`, this.dtype, [
      values.length,
    ]);
    this.feeds[name] = hostTensor(this.dtype, [values.length], values);
    return { name, values: this.rounded(values) };
  }

  /** One number becomes a literal of the program, and many become a weight. */
  constant(...values) {
    const tensor = hostTensor(this.dtype, values.length > 1 ? [values.length] : [], values);
    return { name: this.graph.weight(tensor), values: this.rounded(values) };
  }

  apply(operator, ...given) {
    const operands = given.map((x) => (typeof x === 'number' ? this.constant(x) : x));
    const length = Math.max(...operands.map(({ values }) => values.length));
    const values = Array.from({ length }, (_, at) =>
      OPERATIONS[operator](...operands.map(({ values }) => values[at % values.length])),
    );
    const names = operands.map(({ name }) => name);
    return { name: this.graph.apply(operator, names), values: this.rounded(values) };
  }

  /** A MatMul or a Conv whose sums have one term each, which is an element times `weight`. */
  layer(operator, { name, values }, weight) {
    const { graph, dtype } = this;
    const size = values.length;
    const diagonal = Array.from({ length: size * size }, (_, at) => (at % (size + 1) ? 0 : weight));
    const space = operator === 'Conv' ? [1] : [];
    const rows = graph.apply('Reshape', [name, ints(1, size, ...space)]);
    const sums = graph.apply(operator, [rows, hostTensor(dtype, [size, size, ...space], diagonal)]);
    return { name: sums, values: this.rounded(values.map((x) => x * Math.fround(weight))) };
  }

  flat({ name, values }) {
    return {
      name: this.graph.apply('Flatten', [name], { axis: 0 }),
      values,
      shape: [1, values.length],
    };
  }

  /** A cast to another dtype and back. */
  through(dtype, { name, values }) {
    const there = this.graph.apply('Cast', [name], { to: typeCode(dtype) });
    const back = this.graph.apply('Cast', [there], { to: typeCode(this.dtype) });
    const held = dtype === 'int32' ? values.map((x) => x | 0) : this.rounded(values, dtype);
    return { name: back, values: held };
  }

  output(...results) {
    for (const { name, values, shape = [values.length] } of results) {
      this.graph.output(name, this.dtype);
      this.expected[name] = hostTensor(this.dtype, shape, values);
    }
  }

  async expectOn(client, relative = 0) {
    await using model = await loadModel(this.graph.toModel(), { client });
    expectClose(await runHere(model, this.feeds), this.expected, { absolute: 0, relative });
  }
}
