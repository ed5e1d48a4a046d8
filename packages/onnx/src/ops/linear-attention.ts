import { badFile } from '@tensorport/graph';
import { attendLinearly, gatesFor } from './linear-heads.js';
import { operator } from './operator.js';

export const LinearAttention = operator([3, 6], ({ inputs, attributes }) => {
  const [q, k, v, past, decay, beta] = inputs;
  const gates = gatesFor(attributes, decay, beta);
  if (gates.decay !== decay || gates.beta !== beta) {
    throw badFile(`its update_rule takes no input ${gates.decay === decay ? 'beta' : 'decay'}`);
  }
  return attendLinearly([q, k, v], past, gates, attributes);
});
