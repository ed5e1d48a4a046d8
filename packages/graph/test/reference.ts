// What each primitive means, one element at a time.

import { elementCount } from '@tensorport/core/backend';
import { identityOf } from '../src/ir/index.js';
import { converted, held, operationsOn } from './reference-elements.js';

/** The elements of `outputs`, from those of `inputs`. */
export function evaluate(inputs, given, outputs) {
  const known = new Map(inputs.map((input, at) => [input, given[at]]));
  const elementsOf = (value) => {
    if (!known.has(value)) {
      const operands = value.operands.map((x) => ({ ...x, elements: elementsOf(x) }));
      known.set(value, MEANINGS[value.operation.kind](value, value.operation, ...operands));
    }
    return known.get(value);
  };
  return outputs.map(elementsOf);
}

/** `element(index)` for each index of `shape`, in row-major order. */
function tabulate(shape, element) {
  const index = shape.map(() => 0);
  return Array.from({ length: elementCount(shape) }, () => {
    const result = element(index);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) {
      index[axis] = 0;
    }
    return result;
  });
}

const flatten = (shape, index) => index.reduce((flat, part, axis) => flat * shape[axis] + part, 0);

const at = ({ shape, elements }, index) => elements[flatten(shape, index)];

const asDType = (dtype, elements) =>
  held(
    dtype,
    elements.map((x) => converted(x, dtype)),
  );

/** It wraps integers as it goes, so that a long product stays short. */
function combinerOf(reducer, dtype) {
  const combine = operationsOn(dtype)[reducer];
  return (a, b) => (typeof a === 'bigint' ? held(dtype, [combine(a, b)])[0] : combine(a, b));
}

function reduce({ dtype, shape }, { reducer, axes }, x) {
  const combine = combinerOf(reducer, dtype);
  const identity = converted(identityOf(reducer, dtype), dtype);
  const totals = tabulate(shape, () => identity);
  tabulate(x.shape, (index) => {
    const kept = index.filter((_, axis) => !axes.includes(axis));
    const place = flatten(shape, kept);
    totals[place] = combine(totals[place], at(x, index));
  });
  return totals;
}

const MEANINGS = {
  literal: ({ dtype }, { elements }) => asDType(dtype, elements),
  iota: ({ dtype, shape }, { axis }) =>
    asDType(
      dtype,
      tabulate(shape, (index) => BigInt(index[axis])),
    ),
  elementwise({ dtype }, { name }, ...operands) {
    const [a, b, c] = operands.map((x) => x.elements);
    if (name === 'select') return a.map((condition, flat) => (condition ? b : c)[flat]);
    const operation = operationsOn(operands[0].dtype)[name];
    return held(
      dtype,
      a.map((x, flat) => (b ? operation(x, b[flat]) : operation(x))),
    );
  },
  convert: ({ dtype }, _, x) => asDType(dtype, x.elements),
  bitcast({ dtype }, _, x) {
    if (x.dtype === 'float32')
      return Array.from(new Int32Array(new Float32Array(x.elements).buffer), BigInt);
    if (x.dtype === 'float64') return [...new BigInt64Array(new Float64Array(x.elements).buffer)];
    return held(dtype, x.elements);
  },
  broadcast: ({ shape }, { axes }, x) =>
    tabulate(shape, (index) =>
      at(
        x,
        axes.map((axis, own) => (x.shape[own] === 1 ? 0 : index[axis])),
      ),
    ),
  reshape: (_, __, x) => x.elements,
  transpose: ({ shape }, { permutation }, x) =>
    tabulate(shape, (index) =>
      at(
        x,
        index.map((_, axis) => index[permutation.indexOf(axis)]),
      ),
    ),
  slice: ({ shape }, { starts, steps }, x) =>
    tabulate(shape, (index) =>
      at(
        x,
        index.map((part, axis) => starts[axis] + part * steps[axis]),
      ),
    ),
  concat: ({ shape }, { axis }, ...parts) =>
    tabulate(shape, (index) => {
      let [part, position] = [0, index[axis]];
      while (position >= parts[part].shape[axis]) position -= parts[part++].shape[axis];
      return at(parts[part], index.with(axis, position));
    }),
  pad: ({ shape }, { before }, x, fill) =>
    tabulate(shape, (index) => {
      const own = index.map((part, axis) => part - before[axis]);
      const isInside = own.every((part, axis) => part >= 0 && part < x.shape[axis]);
      return isInside ? at(x, own) : fill.elements[0];
    }),
  gather: ({ shape }, { axis }, x, indices) =>
    tabulate(shape, (index) => {
      const rank = indices.shape.length;
      const position = Number(at(indices, index.slice(axis, axis + rank)));
      return at(x, index.toSpliced(axis, rank, position));
    }),
  scatter({ dtype }, { reducer }, x, indices, updates) {
    const result = [...x.elements];
    const combine = (a, b) => held(dtype, [operationsOn(dtype)[reducer](a, b)])[0];
    tabulate(updates.shape, (index) => {
      const place = flatten(x.shape, index.with(0, Number(indices.elements[index[0]])));
      const update = at(updates, index);
      result[place] = reducer === 'replace' ? update : combine(result[place], update);
    });
    return result;
  },
  argsort: ({ shape }, _, keys) =>
    tabulate(shape.with(-1, 1), (index) => {
      const first = flatten(shape, index);
      const keyAt = (position) => keys.elements[first + position];
      const positions = Array.from({ length: shape.at(-1) }, (_, position) => position);
      return positions.sort((a, b) => Number(keyAt(a) - keyAt(b))).map(BigInt);
    }).flat(),
  cumulative({ dtype, shape }, { reducer, axis }, x) {
    const combine = combinerOf(reducer, dtype);
    const totals = [...x.elements];
    const stride = elementCount(shape.slice(axis + 1));
    tabulate(shape, (index) => {
      const place = flatten(shape, index);
      if (index[axis] > 0) totals[place] = combine(totals[place - stride], totals[place]);
    });
    return held(dtype, totals);
  },
  scan(_, { body }, rows, initial, ...others) {
    const length = elementCount(rows.shape.slice(1));
    let state = initial.elements;
    return tabulate([rows.shape[0]], ([step]) => {
      const row = rows.elements.slice(step * length, (step + 1) * length);
      const given = [state, row, ...others.map((x) => x.elements)];
      [state] = evaluate(body.parameters, given, [body.output]);
      return state;
    }).flat();
  },
  reduce: (value, operation, x) => held(value.dtype, reduce(value, operation, x)),
};
