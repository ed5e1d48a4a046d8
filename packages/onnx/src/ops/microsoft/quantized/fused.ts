// Layers into which the optimizer has drawn the activation after them. graph's passes fuse what its kernels take.

import { badFile, quote, unsupported } from '@tensorport/graph';
import { add, type Value } from '@tensorport/graph/ir';
import type { Attribute } from '../../../read/graph.js';
import * as standard from '../../activation.js';
import { Attributes } from '../../attributes.js';
import { Conv } from '../../convolution.js';
import { checkShape } from '../../expectations.js';
import { ParametricSoftplus, ScaledTanh } from '../../legacy.js';
import { Gemm } from '../../linear.js';
import { lowerAs, type Operator, operator, type Setting } from '../../operator.js';
import { clamp } from '../../rounding.js';
import { toChannelsFirst, toChannelsLast } from '../../sliding.js';

const Clip = operator(1, ({ inputs: [x], attributes }) =>
  clamp(x, attributes.float('min'), attributes.float('max')),
);

/** Each activation's operator, and its attributes in the order of `activation_params`. */
const ACTIVATIONS = new Map<string, readonly [Operator, ...string[]]>([
  ['Celu', [standard.Celu, 'alpha']],
  ['Clip', [Clip, 'min', 'max']],
  ['Elu', [standard.Elu, 'alpha']],
  ['HardSigmoid', [standard.HardSigmoid, 'alpha', 'beta']],
  ['HardSwish', [standard.HardSwish]],
  ['LeakyRelu', [standard.LeakyRelu, 'alpha']],
  ['ParametricSoftplus', [ParametricSoftplus, 'alpha', 'beta']],
  ['Relu', [standard.Relu]],
  ['ScaledTanh', [ScaledTanh, 'alpha', 'beta']],
  ['Selu', [standard.Selu, 'alpha', 'gamma']],
  ['Sigmoid', [standard.Sigmoid]],
  ['Softplus', [standard.Softplus]],
  ['Softsign', [standard.Softsign]],
  ['Tanh', [standard.Tanh]],
  ['ThresholdedRelu', [standard.ThresholdedRelu, 'alpha']],
]);

/** Applies the node's activation, if it has one. `settingsOf` gives the values of the attributes that it names. */
function activated(
  x: Value,
  call: Setting,
  settingsOf: (names: readonly string[]) => readonly (number | undefined)[],
): Value {
  const [name] = call.attributes.get('activation', 'strings') ?? [];
  if (!name) return x;
  const [activation, ...names] = ACTIVATIONS.get(name) ?? [];
  if (!activation) throw unsupported(`the activation ${quote(name)}`);
  const settings = settingsOf(names).flatMap((value, at): [string, Attribute][] =>
    value === undefined ? [] : [[names[at] as string, { kind: 'floats', value: [value] }]],
  );
  return lowerAs(activation, call, [x], { attributes: new Attributes(new Map(settings)) });
}

export const FusedGemm = operator([2, 3], (call) => {
  // The kernel passes over those that its activation lacks.
  call.attributes.ignore('activation_alpha', 'activation_beta', 'activation_gamma');
  return activated(lowerAs(Gemm, call, call.inputs), call, (names) =>
    names.map((name) => call.attributes.number(`activation_${name}`)),
  );
});

export const FusedConv = operator([2, 4], (call) => {
  const [x, weights, bias, residual] = call.inputs;
  const sums = lowerAs(Conv, call, [x, weights, bias]);
  checkShape('Z', residual, sums.shape);
  const given = call.attributes.get('activation_params', 'floats') ?? [];
  return activated(residual ? add(sums, residual) : sums, call, ({ length }) => {
    if (length === 0) return [];
    if (given.length === length) return given;
    throw badFile(`its activation takes ${length} activation_params, but it has ${given.length}`);
  });
});

/** The optimizer writes it on Arm. */
export const NhwcFusedConv = operator([2, 4], (call) => {
  const [x, weights, bias, residual] = call.inputs;
  const inputs = [toChannelsFirst(x), weights, bias, residual && toChannelsFirst(residual)];
  return toChannelsLast(lowerAs(FusedConv, call, inputs));
});
