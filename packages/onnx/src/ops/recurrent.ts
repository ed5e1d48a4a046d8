import * as dims from '@tensorport/graph/dims';
import {
  add,
  gruStep,
  gruWeights,
  lstmStep,
  narrow,
  plainStep,
  sizeOf,
  withZeros,
} from '@tensorport/graph/ir';
import { operator } from './operator.js';
import { LSTM_GATES, recur } from './recurrent-layer.js';

export const RNN = operator([3, 6], (call) =>
  recur(call, {
    gates: 1,
    states: 1,
    activations: ['Tanh'],
    prepare: ({ gating, recurrence, biases }) => ({
      bias: add(...biases),
      step: plainStep(gating),
      others: [recurrence],
    }),
  }),
);

export const GRU = operator([3, 6], (call) =>
  recur(call, {
    gates: 3,
    states: 1,
    activations: ['Sigmoid', 'Tanh'],
    prepare({ gating, recurrence, biases: [input, recurrent] }) {
      const hidden = dims.exact(sizeOf(recurrence, 0));
      const ofGates = narrow(recurrent, 0, 0, 2 * hidden);
      const ofCandidate = narrow(recurrent, 0, 2 * hidden, hidden);
      const resetsLast = call.attributes.flag('linear_before_reset');
      return {
        bias: add(input, withZeros(ofGates, 0, 0, hidden)),
        step: gruStep(gating, resetsLast),
        others: [...gruWeights(recurrence), ofCandidate],
        whole: gating.isUsual && resetsLast && { cell: 'gru', others: [recurrence, ofCandidate] },
      };
    },
  }),
);

export const LSTM = operator([3, 8], (call) =>
  recur(call, {
    ...LSTM_GATES,
    prepare({ gating, recurrence, biases, peepholes }) {
      const isCoupled = call.attributes.flag('input_forget');
      const isUsual = gating.isUsual && !isCoupled && !peepholes;
      return {
        bias: add(...biases),
        step: lstmStep(gating, isCoupled),
        others: peepholes ? [recurrence, peepholes] : [recurrence],
        whole: isUsual && { cell: 'lstm', others: [recurrence] },
      };
    },
  }),
);
