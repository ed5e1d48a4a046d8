// Operators that run subgraphs. They do not lower to primitives: they tell the tracer where to go.

import { badFile } from '@tensorport/graph';
import type { Value } from '@tensorport/graph/ir';
import { checkOneNumber } from '@tensorport/graph/trace';
import type { Graph } from '../read/graph.js';
import { numberIn, subgraph } from './arguments.js';
import { allOf, onContainers, operator } from './operator.js';

export const If = operator(1, ({ inputs: [condition], attributes, outputCount }) => {
  const [whenTrue, whenFalse] = ['then_branch', 'else_branch'].map((name) => {
    const branch = subgraph(attributes, name, 0);
    if (branch.outputs.length === outputCount) return branch;
    throw badFile(`its ${name} must have ${outputCount} outputs, but has ${branch.outputs.length}`);
  }) as [Graph, Graph];
  checkCondition(condition);
  return { branch: numberIn(condition) ? whenTrue : whenFalse };
});

export const Loop = onContainers([0, Infinity], ({ inputs, attributes, outputCount }) => {
  const [limit, condition, ...rest] = inputs;
  const carried = allOf(rest);
  if (carried.length < rest.length) throw badFile('it leaves out a carried value');
  if (limit && limit.dtype !== 'int64') {
    throw badFile(`a trip count must be int64, not ${limit.dtype}`);
  }
  if (condition) checkCondition(condition);
  for (const { shape } of allOf([limit, condition])) checkOneNumber(shape);
  const body = subgraph(attributes, 'body', 2 + carried.length);
  const least = 1 + Math.max(carried.length, outputCount);
  if (body.outputs.length < least) {
    throw badFile(`its body must have ${least} outputs, but has ${body.outputs.length}`);
  }
  return { loop: { body, limit, condition, carried } };
});

function checkCondition({ dtype }: Value): void {
  if (dtype !== 'bool') throw badFile(`a condition must be bool, not ${dtype}`);
}
