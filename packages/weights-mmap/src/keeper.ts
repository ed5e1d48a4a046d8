import { paced, type Steps } from '@tensorport/core/backend';
import type { ByteRange } from './api.js';
import { type Gathered, gather } from './gather.js';
import { type NativeMapping, originOf } from './mapping.js';
import type { MappingTable } from './mapping-table.js';
import { Windows } from './windows.js';

/** Some of a list's views, which all lie in one mapping. */
interface Group {
  readonly positions: number[];
  readonly ranges: Required<ByteRange>[];
}

/** Copies what a model needs out of its mapped files. The copies belong to `table`. */
export class Keeper {
  readonly #table: MappingTable;
  readonly #signal: AbortSignal | undefined;
  readonly #wholes = new Map<NativeMapping, NativeMapping>();

  constructor(table: MappingTable, signal: AbortSignal | undefined) {
    this.#table = table;
    this.#signal = signal;
  }

  /** The same bytes, with an aligned copy in the place of each view of a mapped file. */
  async keepViews(views: readonly Uint8Array[]): Promise<Uint8Array[]> {
    const kept = [...views];
    for (const [mapping, { positions, ranges }] of await paced(groupsOf(views), this.#signal)) {
      const gathered = await gather(mapping, ranges, this.#signal);
      this.#table.adopt(gathered.copy);
      await paced(putViews(gathered, positions, kept), this.#signal);
    }
    return kept;
  }

  /** A copy of a mapped file. One that is a copy already comes back as it is. */
  async keepWhole(mapping: NativeMapping): Promise<NativeMapping> {
    const known = mapping.backing ? this.#wholes.get(mapping) : mapping;
    if (known) return known;
    const whole = { byteOffset: 0, byteLength: mapping.byteLength };
    const { copy } = await gather(mapping, [whole], this.#signal);
    this.#wholes.set(mapping, copy);
    return this.#table.adopt(copy);
  }
}

function* groupsOf(views: readonly Uint8Array[]): Steps<Map<NativeMapping, Group>> {
  const groups = new Map<NativeMapping, Group>();
  for (const [position, view] of views.entries()) {
    if (position % 1024 === 1023) yield;
    const origin = originOf(view);
    if (!origin?.mapping.backing) continue;
    const group = groups.get(origin.mapping) ?? { positions: [], ranges: [] };
    groups.set(origin.mapping, group);
    group.positions.push(position);
    group.ranges.push(origin);
  }
  return groups;
}

function* putViews(
  { copy, extents }: Gathered,
  positions: readonly number[],
  views: Uint8Array[],
): Steps {
  const windows = new Windows();
  for (const [at, extent] of extents.entries()) {
    if (at % 1024 === 1023) yield;
    views[positions[at] as number] = windows.view(copy, extent);
  }
}
