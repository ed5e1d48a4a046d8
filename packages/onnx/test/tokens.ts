import { hostTensor } from '@tensorport/core';

/** MiniLM's inputs, the same in every run. */
export function tokens(batch, length) {
  const fill = (value) =>
    hostTensor(
      'int64',
      [batch, length],
      Array.from({ length: batch * length }, (_, at) => value(at)),
    );
  return {
    input_ids: fill((at) => (at * 7919 + 101) % 30522),
    // Each row after the first ends in more padding.
    attention_mask: fill((at) => Number(at % length <= length / (1 + Math.floor(at / length)))),
    token_type_ids: fill((at) => at % 2),
  };
}
