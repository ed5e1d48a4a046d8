// What the inputs and outputs of an exported encoder mean.

import { type HostTensor, hostTensor, TensorportError, type TensorSpec } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import { int64Array } from '@tensorport/graph/ir';
import type { EncoderOptions } from './encoder.js';
import { type Batch, stacked } from './runner.js';

const STATES = ['last_hidden_state', 'token_embeddings'];
const PAST = /^past_key_values\./;

type Feeder = (texts: Batch) => HostTensor;
type Row = Parameters<typeof stacked>[1];

export function notAnEncoder(path: string, reason: string): TensorportError {
  return new TensorportError('UNSUPPORTED', `${path} cannot serve for this task: ${reason}.`, {
    fix: "Export it with Optimum's task feature-extraction to embed, or text-classification to classify or rerank.",
  });
}

/** Gives what makes the feeds of a run. */
export function feederOf(
  path: string,
  inputs: readonly TensorSpec[],
  firstPosition: number,
): (texts: Batch) => Record<string, HostTensor> {
  if (!inputs.some(({ name }) => name === 'input_ids'))
    throw notAnEncoder(path, 'it takes no "input_ids"');
  const rows = new Map<string, Row>([
    ['input_ids', ({ tokens }) => tokens],
    ['token_type_ids', ({ types }) => types],
    ['attention_mask', ({ tokens }) => new Uint8Array(tokens.length).fill(1)],
    ['position_ids', ({ tokens }) => tokens.map((_, at) => firstPosition + at)],
  ]);
  const feeders = inputs.map((input): [string, Feeder] => {
    const { name, dtype, shape } = input;
    if (PAST.test(name)) return [name, emptyPast(path, input)];
    const rowOf = rows.get(name);
    if (!rowOf) throw notAnEncoder(path, `it takes ${quote(name)}`);
    if (typeof shape[1] === 'number')
      throw notAnEncoder(path, `it takes only texts of ${shape[1]} tokens`);
    return [name, (texts) => converted(stacked(texts, rowOf), dtype)];
  });
  return (texts) => Object.fromEntries(feeders.map(([name, feed]) => [name, feed(texts)]));
}

/** A decoder that was exported with its cache starts from one with no tokens. */
function emptyPast(path: string, { name, dtype, shape }: TensorSpec): Feeder {
  const [, heads, , depth] = shape;
  if (typeof heads !== 'number' || typeof depth !== 'number') {
    throw notAnEncoder(path, `the sizes of ${quote(name)} are unknown`);
  }
  return (texts) => hostTensor(dtype, [texts.length, heads, 0, depth], []);
}

function converted({ shape, data }: HostTensor<'int32'>, dtype: TensorSpec['dtype']): HostTensor {
  return dtype === 'int64'
    ? { dtype, shape, data: int64Array(Array.from(data)) }
    : hostTensor(dtype, shape, data);
}

/** The output that serves, which has a row either for each token or for each text. */
export function chooseOutput(
  path: string,
  outputs: readonly TensorSpec[],
  wanted: EncoderOptions['output'],
): TensorSpec {
  const named = (...names: string[]): TensorSpec | undefined =>
    outputs.find(({ name }) => names.includes(name));
  const [first] = outputs;
  if (wanted === 'logits') {
    const logits =
      named('logits') ?? (outputs.length === 1 && !named('sentence_embedding') ? first : undefined);
    if (logits && logits.shape.length <= 2) return logits;
    throw notAnEncoder(path, 'it has no head that classifies a text');
  }
  const states = named(...STATES) ?? named('sentence_embedding') ?? first;
  if (states && states.name !== 'logits' && [2, 3].includes(states.shape.length)) return states;
  throw notAnEncoder(path, 'it gives no hidden states');
}
