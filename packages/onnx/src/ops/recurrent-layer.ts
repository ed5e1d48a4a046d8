// What the recurrent operators share. The product with the inputs does not depend on the state,
// so it is taken for all steps at once, outside the loop.

import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  check,
  concat,
  convert,
  dot,
  type Gating,
  iota,
  isInteger,
  less,
  narrow,
  reduceInPlace,
  reshape,
  type Step,
  scalar,
  scan,
  select,
  sizeOf,
  slice,
  transpose,
  recurrence as usualCells,
  type Value,
  whileActive,
} from '@tensorport/graph/ir';
import { gatingsOf } from './cells.js';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { wideFloat } from './moments.js';
import type { Call } from './operator.js';

/** One direction's share of the node's inputs. `recurrence` is `[hidden, gates × hidden]`. */
interface Direction {
  /** Its place along the first axis of the weights. */
  readonly at: number;
  readonly gating: Gating & { readonly isUsual: boolean };
  readonly recurrence: Value;
  readonly biases: readonly [input: Value, recurrent: Value];
  readonly peepholes: Value | undefined;
}

/** What differs from one recurrent operator to the next. */
interface Cell {
  readonly gates: number;
  /** How many tensors its state has. The first is its output. */
  readonly states: number;
  /** How many more numbers follow those in the state. They start as zeros, and are no output. */
  readonly moreState?: dims.Dim;
  readonly activations: readonly string[];
  /** Set if the weights are 8-bit codes, which `prepare` must then multiply by itself. */
  readonly isQuantized?: true;
  prepare(direction: Direction): Prepared;
}

/** The bias that is added outside the loop, and the step with the values that it takes. */
interface Prepared {
  readonly bias: Value;
  readonly step: Step;
  readonly others: readonly Value[];
  /** The product of all inputs with `[size, gates × hidden]`, if that is no `dot`. */
  readonly project?: (x: Value, weights: Value) => Value;
  /** The same loop as graph's `recurrence` takes it, if it does. */
  readonly whole?:
    | { readonly cell: 'lstm' | 'gru'; readonly others: readonly [Value, ...Value[]] }
    | false;
}

/** The make-up of an LSTM's cell. */
export const LSTM_GATES = {
  gates: 4,
  states: 2,
  activations: ['Sigmoid', 'Tanh', 'Tanh'],
} as const;

/** A node's inputs: checked, wide, with time before the batch, and with zeros for those left out. */
interface Layer {
  readonly x: Value;
  readonly weights: Value;
  readonly recurrence: Value;
  readonly biases: Value;
  readonly peepholes: Value | undefined;
  /** All parts of the state, side by side. */
  readonly initial: Value;
  /** `[T, B, 1]`: whether a step lies within its sequence. */
  readonly isActive: Value | undefined;
}

/** The outputs of a node whose first eight inputs are those of LSTM. */
export function recur(call: Call<3>, cell: Cell): Value[] {
  const { attributes, inputs } = call;
  attributes.ignore('output_sequence');
  const way = attributes.choice('direction', ['forward', 'reverse', 'bidirectional']);
  const backward = way === 'bidirectional' ? [false, true] : [way === 'reverse'];
  const isBatchFirst = attributes.flag('layout');
  const layer = layerOf(call, cell, backward.length, isBatchFirst);
  const loops = gatingsOf(attributes, cell.activations, backward.length).map((gating, at) =>
    cell.prepare(directionOf(layer, gating, at)),
  );
  const runs = runDirections(layer, loops, backward);

  const hidden = sizeOf(layer.recurrence, 2);
  const y = stack(
    runs.map(([states]) => narrow(states, 2, 0, hidden)),
    1,
  );
  const last = stack(
    runs.map(([, state]) => state),
    isBatchFirst ? 1 : 0,
  );
  const finals = Array.from({ length: cell.states }, (_, at) =>
    narrow(last, 2, dims.multiply(at, hidden), hidden),
  );
  const outputs = [isBatchFirst ? transpose(y, [2, 0, 1, 3]) : y, ...finals];
  return outputs.map((output) => convert(output, inputs[0].dtype));
}

function layerOf(call: Call<3>, cell: Cell, directions: number, isBatchFirst: boolean): Layer {
  const [input, weights, recurrence, biases, lengths, h, c, peepholes] = call.inputs;
  checkFloats(input, biases, h, c, peepholes, ...(cell.isQuantized ? [] : [weights, recurrence]));
  checkRank('X', input, 3);
  checkRank('R', recurrence, 3);
  const arranged = (x: Value): Value => wideFloat(isBatchFirst ? transpose(x, [1, 0, 2]) : x);
  const x = arranged(input);
  const zeros = (...shape: dims.Dim[]): Value => broadcast(scalar(x.dtype, 0), shape);
  const batch = sizeOf(x, 1);
  const hidden = call.attributes.int('hidden_size', dims.exact(sizeOf(recurrence, 2)));
  const width = cell.gates * hidden;
  checkShape('W', weights, [directions, width, sizeOf(x, 2)]);
  checkShape('R', recurrence, [directions, width, hidden]);
  checkShape('B', biases, [directions, 2 * width]);
  checkShape('P', peepholes, [directions, 3 * hidden]);

  const initial = [h, c].slice(0, cell.states).map((state) => {
    const leading = isBatchFirst ? [batch, directions] : [directions, batch];
    checkShape('an initial state', state, [...leading, hidden]);
    return state ? arranged(state) : zeros(directions, batch, hidden);
  });
  if (cell.moreState) initial.push(zeros(directions, batch, cell.moreState));
  const isActive = lengths && activeSteps(lengths, x, call.label);
  return {
    // Steps after the longest sequence must not widen the range that is quantized.
    x: cell.isQuantized && isActive ? select(reduceInPlace(isActive, 'maximum', [1]), x, 0) : x,
    weights: cell.isQuantized ? weights : wideFloat(weights),
    recurrence: cell.isQuantized ? recurrence : wideFloat(recurrence),
    biases: biases ? wideFloat(biases) : zeros(directions, 2 * width),
    peepholes: peepholes && wideFloat(peepholes),
    initial: concat(initial, 2),
    isActive,
  };
}

function activeSteps(lengths: Value, x: Value, label: string): Value {
  if (!isInteger(lengths.dtype)) throw badFile(`sequence_lens cannot be ${lengths.dtype}`);
  checkShape('sequence_lens', lengths, [sizeOf(x, 1)]);
  const checked = check(lengths, lengths, {
    low: 0,
    high: sizeOf(x, 0),
    problem: `${label}: a sequence's length must be from {low} to {high}, but is {found}`,
  });
  const shape = x.shape.with(2, 1);
  return less(iota(lengths.dtype, shape, 0), broadcast(checked, shape, [1]));
}

/** For each direction the state at each time, which is 0 past a sequence's end, and the last state. */
function runDirections(
  layer: Layer,
  loops: readonly Prepared[],
  backward: readonly boolean[],
): [states: Value, last: Value][] {
  const { x, isActive } = layer;
  if (dims.equal(sizeOf(x, 0), 0)) {
    const initials = loops.map((_, at) => rowOf(layer.initial, at));
    return initials.map((initial) => [broadcast(initial, [0, ...initial.shape]), initial]);
  }
  const inOrder = (steps: Value, at: number): Value => (backward[at] ? reversed(steps) : steps);
  const sweeps = loops.map(({ project = dot, bias, ...loop }, at) => {
    const sums = add(project(x, transpose(rowOf(layer.weights, at), [1, 0])), bias);
    const rows = isActive ? concat([sums, convert(isActive, x.dtype)], 2) : sums;
    return { ...loop, rows: inOrder(rows, at), initial: rowOf(layer.initial, at) };
  });
  const usual = sweeps.flatMap(({ rows, initial, whole }) =>
    whole ? { cell: whole.cell, sweep: [rows, initial, ...whole.others] as const } : [],
  );
  const all =
    usual[0] && usual.length === sweeps.length
      ? usualCells(
          usual[0].cell,
          usual.map(({ sweep }) => sweep),
          isActive !== undefined,
        )
      : sweeps.map(({ rows, initial, others, step }) =>
          scan(rows, initial, others, isActive ? whileActive(step) : step),
        );
  return all.map((states, at) => [
    isActive ? select(isActive, inOrder(states, at), 0) : inOrder(states, at),
    rowOf(states, dims.subtract(sizeOf(x, 0), 1)),
  ]);
}

function directionOf(layer: Layer, gating: Direction['gating'], at: number): Direction {
  const biases = rowOf(layer.biases, at);
  const width = sizeOf(layer.weights, 1);
  return {
    at,
    gating,
    recurrence: transpose(rowOf(layer.recurrence, at), [1, 0]),
    biases: [narrow(biases, 0, 0, width), narrow(biases, 0, width, width)],
    peepholes: layer.peepholes && rowOf(layer.peepholes, at),
  };
}

/** One place along the first axis. */
export function rowOf(x: Value, at: dims.Dim): Value {
  return reshape(narrow(x, 0, at, 1), x.shape.slice(1));
}

function reversed(rows: Value): Value {
  return slice(rows, [dims.subtract(sizeOf(rows, 0), 1), 0, 0], rows.shape, [-1, 1, 1]);
}

function stack(parts: readonly Value[], axis: number): Value {
  return concat(
    parts.map((part) => reshape(part, part.shape.toSpliced(axis, 0, 1))),
    axis,
  );
}
