// Operators that no primitive can express run in JavaScript, between two stages.

import type { Value } from '@tensorport/graph/ir';
import type { HostOperation } from '@tensorport/graph/trace';
import type { Outcome } from './operator.js';

/**
 * Has each run read `operands`, and make the node's outputs of them with `compute`. That is a generator,
 * which must yield every millisecond or so.
 */
export function onHost(operands: readonly Value[], compute: HostOperation['compute']): Outcome {
  return { deferred: { operation: { kind: 'host', compute }, operands } };
}
