import { badFile } from '@tensorport/graph';
import {
  add,
  broadcast,
  convert,
  lstmStep,
  multiply,
  scalar,
  sizeOf,
  subtract,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import { checkRank, checkShape } from '../../expectations.js';
import {
  checkCodes,
  integerProduct,
  isMiddle,
  LAYER,
  middleCode,
  ROWS,
} from '../../integer-product.js';
import { operator } from '../../operator.js';
import { LSTM_GATES, recur, rowOf } from '../../recurrent-layer.js';
import { quantizeDynamically } from '../../scales.js';

/** A matrix, with one scale and zero point or with those of each column. No zero point means the middle code. */
type Weights = readonly [codes: Value, scale: Value, zero?: Value];

/**
 * An LSTM that quantizes its inputs once, and its last output at each step. That output gets one scale for the
 * whole batch, as in onnxruntime on one thread. With more it has a scale for each thread's share.
 */
export const DynamicQuantizeLSTM = operator([3, 12], (call) => {
  const [x, w, r, biases, lengths, h, c, peepholes, wScale, wZero, rScale, rZero] = call.inputs;
  checkRank('W', w, 3);
  checkRank('R', r, 3);
  const [ofInputs, ofOutputs] = [mappings('W', w, wScale, wZero), mappings('R', r, rScale, rZero)];
  const [weights, recurrence] = [transpose(w, [0, 2, 1]), transpose(r, [0, 2, 1])];
  const inputs = [x, weights, recurrence, biases, lengths, h, c, peepholes] as const;
  return recur(
    { ...call, label: call.label, inputs },
    {
      ...LSTM_GATES,
      isQuantized: true,
      prepare({ at, gating, ...direction }) {
        const own: Weights = [direction.recurrence, ...ofOutputs(at)];
        const { length: count } = own;
        const recall = (hidden: Value, given: readonly Value[]): Value =>
          product(hidden, given.slice(0, count) as unknown as Weights, r.isFixed);
        const isCoupled = call.attributes.flag('input_forget');
        const isUsual = gating.isUsual && !isCoupled && !direction.peepholes && r.isFixed;
        return {
          whole: isUsual && { cell: 'lstm', others: signed(own) },
          bias: add(...direction.biases),
          project: (rows, codes) => product(rows, [codes, ...ofInputs(at)], w.isFixed),
          step: lstmStep(gating, isCoupled, { count, multiply: recall }),
          others: [...own, direction.peepholes].filter((value) => value !== undefined),
        };
      },
    },
  );
});

/** Gives each direction's scale and zero point. */
function mappings(
  name: string,
  codes: Value,
  scale: Value | undefined,
  zero: Value | undefined,
): (at: number) => [scale: Value, zero?: Value] {
  if (!scale || !zero) throw badFile(`it lacks the scale or the zero point of ${name}`);
  checkCodes(zero, codes);
  const each = [sizeOf(codes, 0), sizeOf(codes, 2)];
  checkShape(`${name}_scale`, scale, scale.shape.length < 2 ? each.slice(0, 1) : each);
  checkShape(`${name}_zero_point`, zero, zero.shape.length < 2 ? each.slice(0, 1) : each);
  return (at) => (isMiddle(zero) ? [rowOf(scale, at)] : [rowOf(scale, at), rowOf(zero, at)]);
}

/** The same weights as int8, with a zero point in int32. */
function signed([codes, scale, zero]: Weights): [Value, ...Value[]] {
  const moved = (x: Value): Value => subtract(convert(x, 'int32'), middleCode(codes));
  return [convert(moved(codes), 'int8'), scale, ...(zero ? [moved(zero)] : [])];
}

/** In the body of a `scan` no value counts as fixed, so the caller says whether the weights are. */
function product(x: Value, [codes, scale, zero]: Weights, isFixed: boolean): Value {
  const [rows, xScale, xZero] = quantizeDynamically(x);
  const sums = integerProduct(
    rows,
    xZero,
    codes,
    zero ?? scalar(codes.dtype, middleCode(codes)),
    isFixed ? LAYER : ROWS,
  );
  return multiply(convert(sums, 'float32'), broadcast(multiply(xScale, scale), sums.shape));
}
