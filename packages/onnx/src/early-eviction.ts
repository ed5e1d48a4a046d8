// A client that packs weights reads each only once. Moving one out of memory takes longer than packing
// it, so that starts while the model is traced, and not once its packed form takes room beside it.

import type { Client } from '@tensorport/core';
import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { type Graph, subgraphsOf } from './read/graph.js';

/** Operators that look rows up in a table, which they read in place. */
const LOOKUP = /Gather|Embed/;

/** Few of the rows of a table this large are ever read, as in the vocabulary of a language model. */
const LEAST_EVICTED_TABLE_BYTES = 64 << 20;

/** Starts to evict the weights that `client` is likely to pack, and large tables. A wrong guess costs page faults. */
export function* evictEarly(graph: Graph, client: Client): Steps {
  if (!client.formats.includes('steps') || !client.kernels.dense) return;
  const tables = new Set<string>();
  yield* findTables(graph, tables);
  for (const [name, weight] of graph.weights) {
    if (!tables.has(name)) void weight.evict?.();
    if (isTurnOver()) yield;
  }
  for (const name of tables) {
    const table = graph.weights.get(name);
    if (table && table.bytes.length >= LEAST_EVICTED_TABLE_BYTES) void table.evict?.();
    if (isTurnOver()) yield;
  }
}

function* findTables({ nodes }: Graph, tables: Set<string>): Steps {
  for (const node of nodes) {
    if (LOOKUP.test(node.operator)) for (const name of node.inputs) tables.add(name);
    for (const subgraph of subgraphsOf(node)) yield* findTables(subgraph, tables);
    if (isTurnOver()) yield;
  }
}
