// An LSTM that attends to a memory after each step, in Bahdanau's way, and takes the result as further input.

import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  check,
  concat,
  dot,
  elementwise,
  iota,
  isInteger,
  less,
  lstmStep,
  multiply,
  narrow,
  partsAlong,
  reduce,
  reshape,
  type Step,
  select,
  sizeOf,
  softmax,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import { checkFloats, checkRank, checkShape } from '../../expectations.js';
import { wideFloat } from '../../moments.js';
import { type Call, operator } from '../../operator.js';
import { LSTM_GATES, recur, rowOf } from '../../recurrent-layer.js';
import { filled } from './tokens.js';

/** The weights have an axis for the directions. `bias` is `[batch, steps]`, and hides those past the end. */
interface Attention {
  readonly query: Value;
  readonly key: Value;
  readonly vector: Value;
  readonly memory: Value;
  readonly bias: Value;
  readonly layer: Value | undefined;
}

export const AttnLSTM = operator([3, 14], (call) => {
  const { attributes, inputs, opset, outputCount, label, kernels } = call;
  const [x, weights, ...rest] = inputs;
  checkRank('X', x, 3);
  checkRank('W', weights, 3);
  const attention = attentionOf(call);
  const widths = [sizeOf(x, 2), sizeOf(attention.layer ?? attention.memory, 2)];
  checkShape('W', weights, weights.shape.with(2, dims.sum(widths)));
  const [own, fed] = partsAlong(weights, 2, widths) as [Value, Value];
  const inner = { attributes, opset, outputCount, label, kernels, textInputs: [] };
  return recur(
    { ...inner, inputs: [x, own, ...rest] },
    {
      ...LSTM_GATES,
      moreState: widths[1] as dims.Dim,
      prepare({ at, gating, recurrence, biases, peepholes }) {
        const { query, key, vector, memory, bias, layer } = attention;
        const cell = peepholes ? [recurrence, peepholes] : [recurrence];
        const feedback = transpose(rowOf(wideFloat(fed), at), [1, 0]);
        const keys = dot(memory, rowOf(key, at));
        const look = [rowOf(query, at), keys, rowOf(vector, at), memory, bias];
        return {
          bias: add(...biases),
          step: attending(lstmStep(gating, attributes.flag('input_forget')), cell.length),
          others: [...cell, feedback, ...look, ...(layer ? [rowOf(layer, at)] : [])],
        };
      },
    },
  );
});

function attentionOf({ inputs, label }: Call<3>): Attention {
  const [x, , recurrence] = inputs;
  const [query, key, vector, memory, lengths, layer] = inputs.slice(8);
  if (!query || !key || !vector || !memory) throw badFile('it needs the inputs QW, MW, V and M');
  checkFloats(x, query, key, vector, memory, layer);
  for (const [name, given] of Object.entries({ R: recurrence, QW: query, M: memory, AW: layer })) {
    if (given) checkRank(name, given, 3);
  }
  const [directions, hidden] = [sizeOf(recurrence, 0), sizeOf(recurrence, 2)];
  const [depth, size] = [sizeOf(memory, 2), sizeOf(query, 2)];
  checkShape('QW', query, [directions, hidden, size]);
  checkShape('MW', key, [directions, depth, size]);
  checkShape('V', vector, [directions, size]);
  checkShape('M', memory, memory.shape.with(0, sizeOf(x, 1)));
  if (layer) checkShape('AW', layer, [directions, dims.add(hidden, depth), sizeOf(layer, 2)]);
  return {
    query: wideFloat(query),
    key: wideFloat(key),
    vector: wideFloat(vector),
    memory: wideFloat(memory),
    bias: biasOf(wideFloat(memory), lengths, label),
    layer: layer && wideFloat(layer),
  };
}

function biasOf(memory: Value, lengths: Value | undefined, label: string): Value {
  const shape = memory.shape.slice(0, 2);
  const zeros = filled(memory.dtype, shape, 0);
  if (!lengths) return zeros;
  if (!isInteger(lengths.dtype)) throw badFile(`memory_seq_lens cannot be ${lengths.dtype}`);
  checkShape('memory_seq_lens', lengths, shape.slice(0, 1));
  const checked = check(lengths, lengths, {
    low: 1,
    high: sizeOf(memory, 1),
    problem: `${label}: a memory's length must be from {low} to {high}, but is {found}`,
  });
  const isInside = less(iota(lengths.dtype, shape, 1), broadcast(checked, shape, [0]));
  return select(isInside, zeros, -Infinity);
}

/** The state is the cell's own, and then the result of the attention. `cell` takes the first `count` values. */
function attending(cell: Step, count: number): Step {
  return (state, row, others) => {
    const [feedback, ...look] = others.slice(count) as [Value, ...Value[]];
    const width = sizeOf(feedback, 0);
    const widths = [dims.subtract(sizeOf(state, 1), width), width];
    const [own, attended] = partsAlong(state, 1, widths) as [Value, Value];
    const next = cell(own, add(row, dot(attended, feedback)), others.slice(0, count));
    return concat([next, attend(narrow(next, 1, 0, sizeOf(others[0] as Value, 0)), look)], 1);
  };
}

function attend(hidden: Value, values: readonly Value[]): Value {
  const [query, keys, vector, memory, bias, layer] = values as [
    Value,
    Value,
    Value,
    Value,
    Value,
    Value?,
  ];
  const asked = broadcast(dot(hidden, query), keys.shape, [0, 2]);
  const scores = reduce(multiply(elementwise('tanh', add(keys, asked)), vector), 'add', [2]);
  const shares = reshape(softmax(add(scores, bias), [1]), scores.shape.toSpliced(1, 0, 1));
  const context = reshape(dot(shares, memory), memory.shape.toSpliced(1, 1));
  return layer ? dot(concat([hidden, context], 1), layer) : context;
}
