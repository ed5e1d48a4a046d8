import { importModule, isTurnOver, type Steps } from '@tensorport/core/backend';
import { badFile, quote, tooMuch, within } from '@tensorport/graph';
import {
  describeNode,
  type Graph,
  hasSubgraphs,
  mapSubgraphs,
  type Node,
  subgraphsOf,
} from '../read/graph.js';
import type { Names } from '../read/scopes.js';
import { shareCounts } from './counts.js';
import { COMMON } from './families.js';
import type { Families, Operator } from './operator.js';
import { refusingPacked } from './packed.js';

/** A later operator set may give an operator another meaning. */
const NEWEST_OPSET = 27;
const NEWEST_ML_OPSET = 5;

/** No stage ends inside a node, and a compiler's time grows faster than its program. */
const MAX_PORTS = 8192;

/** The operators that have been loaded, by domain and name. */
const domains = new Map<string, Map<string, Operator>>();
let isWhole = false;

function enter(families: Families): void {
  for (const [domain, members] of Object.entries(families)) {
    const table = domains.get(domain) ?? new Map();
    domains.set(domain, table);
    for (const [name, operator] of members.flatMap((family) => Object.entries(family))) {
      table.set(name, refusingPacked(name, operator));
    }
  }
}

enter(COMMON);

/** Loads every operator. docs/operators.md lists them. */
export async function allOperators(): Promise<ReadonlyMap<string, ReadonlyMap<string, Operator>>> {
  const { RARE } = await importModule('the rare operators', () => import('./rare-families.js'));
  if (!isWhole) enter(RARE);
  isWhole = true;
  return domains;
}

export function operatorOf({ domain, operator, part }: Node): Operator | undefined {
  const whole = domains.get(domain)?.get(operator);
  return part ? whole?.parts?.[part] : whole;
}

/** Names each operator and operator set in the graph that cannot be lowered. */
export function* missingOperators(graph: Graph): Steps<Set<string>> {
  const missing = new Set<string>();
  for (const node of graph.nodes) {
    const { domain, operator, opset } = node;
    if (!operatorOf(node))
      missing.add(quote(domain ? `${domain}.${operator}` : operator).slice(1, -1));
    else if (opset > NEWEST_OPSET) missing.add(`operator set ${opset}`);
    else if (domain === 'ai.onnx.ml' && opset > NEWEST_ML_OPSET)
      missing.add(`operator set ${opset} of ${domain}`);
    for (const subgraph of subgraphsOf(node)) {
      for (const name of yield* missingOperators(subgraph)) missing.add(name);
    }
    if (isTurnOver()) yield;
  }
  return missing;
}

/** The graph with each node that needs more than one stage replaced by its parts. */
export function* splitNodes(graph: Graph, names: Names): Steps<Graph> {
  const nodes: Node[] = [];
  for (const given of graph.nodes) {
    const node = hasSubgraphs(given)
      ? yield* mapSubgraphs(given, (subgraph) => splitNodes(subgraph, names))
      : given;
    try {
      const operator = operatorOf(node);
      const ready = operator?.prepare ? yield* operator.prepare(node) : node;
      for (const part of operator?.split?.(ready, names) ?? [ready]) nodes.push(part);
    } catch (error) {
      throw within(describeNode(node), error);
    }
    if (isTurnOver()) yield;
  }
  return { ...graph, nodes: yield* shareCounts(nodes, names) };
}

/** Throws if a node of a supported operator has too few inputs, too many, or no operator set. */
export function checkNode(node: Node): void {
  const { leastInputs, mostInputs } = operatorOf(node) as Operator;
  if (node.opset < 1) throw badFile(`${describeNode(node)} is of no imported operator set`);
  if (Math.max(node.inputs.length, node.outputs.length) > MAX_PORTS) {
    throw tooMuch(`${describeNode(node)} has more than ${MAX_PORTS} inputs or outputs`);
  }
  const absent = node.inputs.includes('') ? node.inputs.indexOf('') : node.inputs.length;
  if (absent < leastInputs) throw badFile(`${describeNode(node)} lacks input ${absent}`);
  const count = node.inputs.findLastIndex((name) => name !== '') + 1;
  if (count > mostInputs) {
    throw badFile(`${describeNode(node)} has ${count} inputs, but takes at most ${mostInputs}`);
  }
}
