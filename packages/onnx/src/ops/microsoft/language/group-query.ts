import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  convert,
  describe,
  elementwise,
  iota,
  less,
  minimum,
  narrow,
  reshape,
  scalar,
  select,
  sizeOf,
  subtract,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { sizeIn } from '../../arguments.js';
import type { Attributes } from '../../attributes.js';
import { type Attended, around, attend, keyPlaces, mergeHeads, withHeads } from '../../heads.js';
import { rmsNorm } from '../../moments.js';
import { type Call, operator } from '../../operator.js';
import { sharing } from '../../sharing.js';
import { perFeature } from '../features.js';
import { codecsOf } from './cache-codes.js';
import { attendToVisible, suitsKernel } from './cached-attention.js';
import {
  chunkStep,
  isFirst,
  present,
  projections,
  rotation,
  type Step,
  stepOf,
  upTo,
} from './decoding.js';
import type { Three } from './masked.js';
import { isOn } from './switches.js';
import { placesFrom, retained, windowStep } from './window-cache.js';

/** The keys that order allows, those that are no padding, and those that are both. */
interface Masks {
  readonly reached: Value | undefined;
  readonly filled: Value;
  readonly visible: Value;
}

const sharedMasks = sharing<Masks>();

export const GroupQueryAttention = operator([1, 17], (call) => {
  const { inputs, attributes } = call;
  const [, , , pastKey, pastValue, lasts, totalGiven] = inputs;
  if (!lasts || !totalGiven) throw badFile('it lacks seqlens_k or total_sequence_length');
  if (!pastKey !== !pastValue) throw badFile('it has only one of past_key and past_value');

  const [q, k, v] = normalized(projections(call), call);
  const total = sizeIn(totalGiven);
  const step = stepFor([q, k, v], lasts, total, call);
  const turn = rotation(call, inputs.slice(7, 10), step, sizeOf(q, 2));
  const [keyCodec, valueCodec] = codecsOf(attributes, k, inputs.slice(12, 14));
  const keys = present(pastKey, keyCodec.encode(step.isShared ? k : turn(k)), step);
  const values = present(pastValue, valueCodec.encode(v), step);
  const heads: Three = [turn(q), keyCodec.decode(keys), valueCodec.decode(values)];
  const [output, ...scores] = attendInStep(heads, step, total, call);
  const caches = [keys, values].map((cache) =>
    step.evicted ? retained(cache, step, sizeOf(q, 2), attributes) : cache,
  );
  return [output, ...caches, ...scores];
});

function stepFor(heads: Three, lasts: Value, total: dims.Dim, call: Call<1>): Step {
  const { inputs, attributes, label } = call;
  const [past, counts] = [inputs[3], inputs[16]];
  if (isOn(attributes, 'sliding_window_cache'))
    return windowStep(heads, past, [lasts, counts], total, call);
  if (counts) return chunkStep(heads, past, [lasts, counts], total, label);
  return stepOf(heads[0], heads[1], past, lasts, total, label);
}

function normalized([q, k, v]: Three, { inputs, attributes }: Call<1>): Three {
  const [queryScale, keyScale] = inputs.slice(14);
  const shared = attributes.float('qk_norm_epsilon', 1e-6);
  const [queryEpsilon, keyEpsilon] = [
    attributes.float('q_norm_epsilon', shared),
    attributes.float('k_norm_epsilon', shared),
  ];
  if (!queryScale && !keyScale) return [q, k, v];
  if (!queryScale || !keyScale) throw badFile('it has only one of q_norm_weight and k_norm_weight');
  const norm = (x: Value, scale: Value, epsilon: number): Value =>
    rmsNorm(x, [3], epsilon, perFeature(scale, x))[0];
  return [norm(q, queryScale, queryEpsilon), norm(k, keyScale, keyEpsilon), v];
}

function attendInStep(
  [query, key, value]: Three,
  step: Step,
  total: dims.Dim,
  { inputs, attributes, outputCount, kernels }: Call<1>,
): [output: Value, ...scores: Value[]] {
  const [given, sinks] = inputs.slice(10);
  const [softcap, sink] = [attributes.float('softcap', 0), sinkOf(sinks, attributes)];
  // onnxruntime's general kernel stops the window of a padding token at its entry's end. Its tiled one,
  // which takes the simplest nodes, lets the window slide on.
  const isTiled = query.dtype === 'float32' && softcap === 0 && !sink && outputCount === 3;
  const window = windowIn(attributes);
  const stop =
    !isTiled && window !== undefined && window > 0 && isFirst(step) ? step.ends : undefined;
  const bias = given && biasFor(given, total, step);
  const scale = attributes.float('scale', 0) || undefined;
  const { reached, filled, visible } = sharedMasks(
    [step, window, stop, sizeOf(query, 2), sizeOf(key, 2)],
    () => masksOf(query, key, step, stop, window),
  );
  const isPlain = softcap === 0 && !sink && !bias && attributes.int('qk_output', 0) === 0;
  if (isPlain && kernels.cacheUpdate && suitsKernel([query, key, value])) {
    return [attendToVisible([query, key, value], visible, scale)];
  }
  // A weight of zero would not hide a NaN in the padding of a prompt.
  const isPadded = isFirst(step) && !step.isShared;
  const { output, stages } = attend(query, key, isPadded ? upTo(value, step.ends) : value, {
    scale,
    softcap,
    sink,
    masks: [bias, reached, filled],
  });
  const scores = scoresIn(stages, visible, attributes);
  if (!scores) return [mergeHeads(output)];
  if (step.evicted) throw unsupported('the scores of a cache that holds only a window');
  return [mergeHeads(output), convert(narrow(scores, 3, 0, total), query.dtype)];
}

/** The scores before or after their softmax. Either way, a key that is hidden has 0. */
function scoresIn(
  stages: Attended['stages'],
  visible: Value,
  attributes: Attributes,
): Value | undefined {
  const mode = attributes.int('qk_output', 0);
  if (mode === 0) return undefined;
  if (mode === 1) return select(broadcast(visible, stages[2].shape), stages[2], 0);
  if (mode === 2) return stages[3];
  throw badFile(`the attribute "qk_output" must be 0, 1 or 2, but is ${mode}`);
}

/** Nothing if the attention is not causal, and -1 if it has no bound. */
function windowIn(attributes: Attributes): number | undefined {
  const window = attributes.int('local_window_size', -1);
  if (attributes.flag('causal', true)) return window;
  if (window === -1) return undefined;
  throw badFile(`local_window_size must be -1 when causal is 0, but is ${window}`);
}

function masksOf(
  query: Value,
  key: Value,
  step: Step,
  stop: Value | undefined,
  window: number | undefined,
): Masks {
  const reached = window === undefined ? undefined : inReach(query, key, step.starts, stop, window);
  const filled = less(keyPlaces(key), step.ends);
  return { reached, filled, visible: reached ? elementwise('and', reached, filled) : filled };
}

/** The keys that order lets a query see. Its window counts the query itself, so one of 0 is empty. */
function inReach(
  query: Value,
  key: Value,
  starts: Value,
  stop: Value | undefined,
  window: number,
): Value | undefined {
  if (window === 0) return scalar('bool', 0);
  const places = add(iota('int32', [sizeOf(query, 2), 1], 0), starts);
  return around(
    key,
    stop && window > 0 ? minimum(places, subtract(stop, 1)) : places,
    window - 1,
    0,
  );
}

/** A bias covers the tokens, and not the room after them. */
function biasFor(bias: Value, total: dims.Dim, { capacity, evicted }: Step): Value {
  const keys = sizeOf(withHeads(bias), 3);
  if (dims.less(keys, total)) {
    throw invalid(
      `attention_bias must cover all ${dims.present(total)} tokens, but is ${describe(bias)}`,
    );
  }
  if (evicted) return placesFrom(bias, 3, evicted, capacity);
  return dims.less(keys, capacity) ? withZeros(bias, 3, 0, dims.subtract(capacity, keys)) : bias;
}

function sinkOf(sinks: Value | undefined, attributes: Attributes): Value | undefined {
  const isSmooth = isOn(attributes, 'smooth_softmax');
  if (sinks) return reshape(sinks, [dims.product(sinks.shape), 1, 1]);
  return isSmooth ? scalar('float32', 0) : undefined;
}
