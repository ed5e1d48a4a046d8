// ggml's tables, which the build extracts from its sources.

import { createRequire } from 'node:module';
import { bytesOf } from '@tensorport/core/backend';
import { constant, gather, type Value } from '@tensorport/graph/ir';
import { flat } from './fields.js';

type Codebooks = Readonly<Record<string, readonly (readonly number[])[]>>;

const tables = new Map<string, Value>();

function tableOf(name: string): Value {
  const entries = (createRequire(import.meta.url)('#codebooks') as Codebooks)[name] ?? [];
  const bytes = bytesOf(Float32Array.from(entries.flat()));
  const shape = [entries.length, entries[0]?.length ?? 0];
  const table = constant({ dtype: 'float32', shape, bytes });
  tables.set(name, table);
  return table;
}

/** The numbers of each entry that `indices` names, one after another. */
export function lookUp(name: string, indices: Value): Value {
  return flat(gather(tables.get(name) ?? tableOf(name), indices, 0));
}
