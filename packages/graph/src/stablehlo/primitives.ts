// The primitives that StableHLO has a plain operation for.

import { identityOf } from '../ir/reduce.js';
import { axesFrom, type KernelCall, type Kind, type Sliding } from '../ir/value.js';
import { apply } from './elementwise.js';
import { extremesAlong, extremesOfWindows, isExtremeOfFloats } from './extremes.js';
import type { ORDERED } from './ordered.js';
import type { Emitters } from './site.js';
import { arrayText, elementText, listText, type Register, type Type } from './writer.js';

/** The passes leave none of these, or make them arguments. */
type Absent = 'parameter' | 'weight' | 'check' | 'container' | 'mean' | 'composite' | 'result';

/** A GPU would otherwise round float32 operands to ten bits. */
const FULL_PRECISION = '[#stablehlo<precision HIGHEST>, #stablehlo<precision HIGHEST>]';

export const PRIMITIVES: Emitters<Exclude<Kind, Absent | keyof typeof ORDERED>> = {
  literal: ({ writer, type, sizeOf }, { elements }) =>
    writer.constant(
      type,
      elements.map((element) => (typeof element === 'object' ? sizeOf(element) : element)),
    ),

  iota: ({ writer, type }, { axis }) =>
    writer.write('iota', [], type, { iota_dimension: `${axis}` }),

  elementwise: ({ writer, operands, type }, { name }) => apply(writer, name, operands, type),

  convert: ({ writer, operands, type }) => writer.write('convert', operands, type),

  bitcast: ({ writer, operands, type }) => writer.write('bitcast_convert', operands, type),

  broadcast: ({ writer, operands, type }, { axes }) =>
    writer.write('broadcast_in_dim', operands, type, { broadcast_dimensions: arrayText(axes) }),

  reshape: ({ writer, operands: [x], type }) => writer.reshape(x, type.shape),

  transpose: ({ writer, operands, type }, { permutation }) =>
    writer.write('transpose', operands, type, { permutation: arrayText(permutation) }),

  slice: ({ writer, operands, type, sizeOf }, { starts, steps }) => {
    const ends = starts.map((start, axis) => {
      const first = sizeOf(start);
      return [first, first + ((type.shape[axis] as number) - 1) * (steps[axis] as number)];
    });
    const forward = writer.write('slice', operands, type, {
      start_indices: arrayText(ends.map((pair) => Math.min(...pair))),
      limit_indices: arrayText(ends.map((pair) => Math.max(...pair) + 1)),
      strides: arrayText(steps.map(Math.abs)),
    });
    const backward = steps.flatMap((step, axis) => (step < 0 ? [axis] : []));
    if (backward.length === 0) return forward;
    return writer.write('reverse', [forward], type, { dimensions: arrayText(backward) });
  },

  concat: ({ writer, operands, type }, { axis }) =>
    writer.write('concatenate', operands, type, { dimension: `${axis}` }),

  pad: ({ writer, operands, type, sizeOf }, { before }) => {
    const low = before.map(sizeOf);
    const high = low.map(
      (amount, axis) => (type.shape[axis] as number) - amount - (operands[0].shape[axis] as number),
    );
    return writer.write('pad', operands, type, {
      edge_padding_low: arrayText(low),
      edge_padding_high: arrayText(high),
      interior_padding: arrayText(low.map(() => 0)),
    });
  },

  gather: ({ writer, operands: [x, indices], type }, { axis }) => {
    const size = x.shape[axis] as number;
    // No index can be right, so the check before this fails the run.
    if (size === 0) return writer.constant(type, [0]);
    // Not every runtime clamps, and one that does not reads outside its memory.
    const [first, last] = [0, size - 1].map((end) => writer.constant(indices, [end]));
    const clamped = writer.write('clamp', [first as Register, indices, last as Register], indices);
    const rank = indices.shape.length;
    const kept = axesFrom(0, type.shape.length).toSpliced(axis, rank);
    return writer.write('gather', [x, clamped], type, {
      dimension_numbers: `#stablehlo.gather<offset_dims = ${listText(kept)}, collapsed_slice_dims = [${axis}], start_index_map = [${axis}], index_vector_dim = ${rank}>`,
      slice_sizes: arrayText(x.shape.with(axis, 1)),
    });
  },

  reduce: ({ writer, operands: [x], type, expand }, operation) => {
    const { reducer, axes } = operation;
    const { dtype } = type;
    const identity = identityOf(reducer, dtype) as number | bigint;
    if (x.shape.includes(0)) return writer.constant(type, [identity]);
    if (isExtremeOfFloats(reducer, x)) return expand([x], (all) => extremesAlong(all, operation));
    const start = writer.constant({ dtype, shape: [] }, [identity]);
    const region = writer.combiner(dtype, (a, b) => apply(writer, reducer, [a, b], a));
    return writer.write('reduce', [x, start], type, { dimensions: arrayText(axes) }, region);
  },

  window: ({ writer, operands: [x], type, expand }, operation) => {
    const { reducer, sizes } = operation;
    const { dtype } = type;
    const { strides, dilations } = bounded(operation, x.shape);
    if (isExtremeOfFloats(reducer, x)) {
      return expand([x], (all) => extremesOfWindows(all, { reducer, sizes, strides, dilations }));
    }
    const start = writer.constant({ dtype, shape: [] }, [
      identityOf(reducer, dtype) as number | bigint,
    ]);
    const region = writer.combiner(dtype, (a, b) => apply(writer, reducer, [a, b], a));
    const attributes = {
      window_dimensions: arrayText(sizes),
      window_strides: arrayText(strides),
      window_dilations: arrayText(dilations),
    };
    return writer.write('reduce_window', [x, start], type, attributes, region);
  },

  dot: ({ writer, operands: [a, b], type }, { batchRank }) => {
    if (a.shape.includes(0)) return writer.constant(type, [0]);
    const batch = listText(axesFrom(0, batchRank));
    return writer.write('dot_general', [a, b], type, {
      dot_dimension_numbers: `#stablehlo.dot<lhs_batching_dimensions = ${batch}, rhs_batching_dimensions = ${batch}, lhs_contracting_dimensions = [${a.shape.length - 1}], rhs_contracting_dimensions = [${batchRank}]>`,
      precision_config: FULL_PRECISION,
    });
  },

  conv: ({ writer, operands: [x, weights], type }, operation) => {
    if (x.shape.includes(0)) return writer.constant(type, [0]);
    const { strides, dilations } = bounded(operation, x.shape.slice(1, -1));
    const space = axesFrom(0, strides.length).join(', ');
    return writer.write('convolution', [x, weights], type, {
      dimension_numbers: `#stablehlo.conv<[b, ${space}, f]x[${space}, i, o]->[b, ${space}, f]>`,
      window_strides: arrayText(strides),
      rhs_dilation: arrayText(dilations),
      feature_group_count: `${operation.groups}`,
      batch_group_count: '1',
      precision_config: FULL_PRECISION,
    });
  },

  kernel: ({ writer, operands, type }, { target, attributes }) => {
    const fields = Object.entries(attributes).map(
      ([name, value]) => `${name} = ${attributeText(value)}`,
    );
    return writer.write('custom_call', operands, type, {
      call_target_name: JSON.stringify(target),
      api_version: '4 : i32',
      backend_config: `{${fields.join(', ')}}`,
      operand_layouts: layoutsText(operands),
      result_layouts: layoutsText([type]),
    });
  },
};

/** A step longer than its axis is never taken, and could overflow a runtime's index arithmetic. */
function bounded({ strides, dilations }: Sliding, shape: readonly number[]): Sliding {
  const bound = (step: number, axis: number): number => Math.min(step, shape[axis] as number);
  return { strides: strides.map(bound), dilations: dilations.map(bound) };
}

function attributeText(value: KernelCall['attributes'][string]): string {
  if (typeof value === 'boolean') return `${value}`;
  if (typeof value === 'number') return `${elementText('float32', value)} : f32`;
  if (typeof value === 'string') return JSON.stringify(value);
  return 'int32' in value ? `${value.int32} : i32` : arrayText(value as readonly number[]);
}

/** Row-major, which a kernel takes for granted and XLA does not. */
function layoutsText(types: readonly Type[]): string {
  const layouts = types.map(
    ({ shape: { length } }) =>
      `dense<${listText(axesFrom(0, length).reverse())}> : tensor<${length}xindex>`,
  );
  return `[${layouts.join(', ')}]`;
}
