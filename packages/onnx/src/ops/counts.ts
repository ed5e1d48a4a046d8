// Each count of nonzero elements ends a stage. PyTorch writes a NonZero for every use of a mask, so
// counts that follow from one another are taken once.

import { isTurnOver, type Steps } from '@tensorport/core/backend';
import * as dims from '@tensorport/graph/dims';
import { scalar } from '@tensorport/graph/ir';
import type { Node } from '../read/graph.js';
import type { Names } from '../read/scopes.js';
import { sizeIn } from './arguments.js';
import { operator, partOf } from './operator.js';

/** The mask that a value repeats, with or without inverting it. */
interface Origin {
  readonly mask: string;
  readonly isInverted: boolean;
}

/** The part of a node that counts the nonzero elements of `x`, given those of its origin. */
export const recount = operator(3, ({ inputs: [x, mask, total], attributes }) => {
  const [size, whole] = [dims.product(mask.shape), dims.product(x.shape)];
  const once = attributes.flag('inverted') ? dims.subtract(size, sizeIn(total)) : sizeIn(total);
  const copies = dims.equal(whole, size) ? 1 : dims.floorDivide(whole, size);
  return scalar('int64', dims.multiply(once, copies));
});

/** Gives each `recount` part, which has only its first input so far, the count that it builds on. */
export function* shareCounts(nodes: readonly Node[], names: Names): Steps<readonly Node[]> {
  if (!nodes.some(({ part }) => part === 'recount')) return nodes;
  const origins = new Map<string, Origin>();
  const totals = new Map<string, string>();
  const shared: Node[] = [];
  for (const node of nodes) {
    if (isTurnOver()) yield;
    const [[input = ''], [output = '']] = [node.inputs, node.outputs];
    const { mask, isInverted } = origins.get(input) ?? { mask: input, isInverted: false };
    if (node.domain === '' && (node.operator === 'Not' || node.operator === 'Expand')) {
      origins.set(output, { mask, isInverted: isInverted !== (node.operator === 'Not') });
    }
    if (node.part !== 'recount') {
      shared.push(node);
      continue;
    }

    const counted = totals.get(mask);
    const total = counted ?? names.fresh('count');
    totals.set(mask, total);
    const inverted = [Number(isInverted)];
    const part = partOf(node, 'recount', [input, mask, total], output, { inverted });
    if (!counted) shared.push(partOf(node, 'count', [mask], total));
    shared.push(part);
  }
  return shared;
}
