// The primitives whose elements are worked out in an order.

import {
  add,
  convert,
  elementwise,
  equal,
  less,
  maximum,
  minimum,
  select,
} from '../ir/elementwise.js';
import { concat, narrow, pad, reshape } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import { axesFrom, sizeOf } from '../ir/value.js';
import { apply } from './elementwise.js';
import type { Emitters } from './site.js';
import { arrayText, listText, type Register, type Type } from './writer.js';

const COUNTER: Type = { dtype: 'int32', shape: [] };

export const ORDERED: Emitters<'scatter' | 'argsort' | 'cumulative' | 'scan'> = {
  /** A spare row takes the updates that are padding. Adding it also copies `x`, which IREE overwrites. */
  scatter({ writer, operands: [x, indices, updates], expand }, { reducer }) {
    if (indices.shape.includes(0)) return x;
    const [rows, ...rest] = x.shape as [number, ...number[]];
    const zeros = x.shape.map(() => 0);
    const target = expand([x], (old) => pad(old, scalar(x.dtype, 0), zeros, zeros.with(0, 1)));
    const places = expand([indices], (given) => {
      const clamped = minimum(maximum(convert(given, 'int64'), 0), rows);
      return reshape(convert(clamped, rows < 2 ** 31 ? 'int32' : 'int64'), [...given.shape, 1]);
    });
    const attributes = {
      scatter_dimension_numbers: `#stablehlo.scatter<update_window_dims = ${listText(axesFrom(1, rest.length))}, inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>`,
      unique_indices: 'false',
    };
    const region = writer.combiner(x.dtype, (a, b) =>
      reducer === 'replace' ? b : apply(writer, reducer, [a, b], a),
    );
    const operands = [target, places, updates as Register];
    const written = writer.write('scatter', operands, target, attributes, region);
    return expand([written], (all) => narrow(all, 0, 0, rows));
  },

  /** Positions break ties, so the result is the same whether or not a runtime's sort is stable. */
  argsort({ writer, operands: [keys], type, expand }) {
    const dimension = `${type.shape.length - 1}`;
    const positions = writer.write('iota', [], type, { iota_dimension: dimension });
    const key = { dtype: keys.dtype, shape: [] };
    const position = { dtype: type.dtype, shape: [] };
    const region = writer.region([key, key, position, position], (...pairs) => [
      expand(pairs, (a, b, i, j) => select(equal(a, b), less(i, j), less(a, b))),
    ]);
    const operands = [keys, positions];
    return writer.writeMany('sort', operands, operands, { dimension }, region)[1] as Register;
  },

  /** Each round doubles the span that an element has taken in. */
  cumulative: ({ operands: [x], expand }, { reducer, axis }) =>
    expand([x], (start) => {
      const length = sizeOf(start, axis) as number;
      let total = start;
      for (let span = 1; span < length; span *= 2) {
        const earlier = narrow(total, axis, 0, length - span);
        const combined = elementwise(reducer, earlier, narrow(total, axis, span, length - span));
        total = concat([narrow(total, axis, 0, span), combined], axis);
      }
      return total;
    }),

  scan({ writer, operands: [rows, initial, ...others], type, expand, inline }, { body }) {
    const zero = writer.constant(COUNTER, [0]);
    const start = [zero, initial, writer.constant(type, [0])] as const;
    const goesOn = writer.region(start, (at) => [
      expand([at], (counter) => less(counter, type.shape[0] as number)),
    ]);
    const turn = writer.region(start, (at, state, states) => {
      const one = { dtype: rows.dtype, shape: rows.shape.with(0, 1) };
      const slice_sizes = arrayText(one.shape);
      const row = writer.write('dynamic_slice', [rows, at, zero, zero], one, { slice_sizes });
      const next = inline(body, [state, writer.reshape(row, rows.shape.slice(1)), ...others]);
      const update = [states, writer.reshape(next, type.shape.with(0, 1)), at, zero, zero];
      const counted = expand([at], (counter) => add(counter, 1));
      return [counted, next, writer.write('dynamic_update_slice', update, type)];
    });
    return writer.writeMany('while', start, start, {}, `${goesOn}, ${turn}`)[2] as Register;
  },
};
