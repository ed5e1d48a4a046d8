import { paced, type Steps } from '@tensorport/core/backend';
import type { ByteRange } from './api.js';
import { type Gathered, gather } from './gather.js';
import { type NativeMapping, originOf } from './mapping.js';
import type { MappingTable } from './mapping-table.js';

/** The most that one view of a copy spans, unless a single weight is larger. An array holds 4 GiB. */
const WINDOW_BYTES = 1 << 30;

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

/** Views that cover a mapping of any size, in order. */
export function piecesOf(mapping: NativeMapping): Uint8Array[] {
  return Array.from({ length: Math.ceil(mapping.byteLength / WINDOW_BYTES) }, (_, at) => {
    const byteOffset = at * WINDOW_BYTES;
    const byteLength = Math.min(WINDOW_BYTES, mapping.byteLength - byteOffset);
    return mapping.scopedBytes({ byteOffset, byteLength });
  });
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

/** An external buffer is slow to make, so neighbours share one. */
function* putViews(
  { copy, extents }: Gathered,
  positions: readonly number[],
  views: Uint8Array[],
): Steps {
  let [start, window]: [number, Uint8Array] = [0, new Uint8Array(0)];
  for (const [at, { byteOffset, byteLength }] of extents.entries()) {
    if (at % 1024 === 1023) yield;
    if (byteOffset < start || byteOffset + byteLength > start + window.length) {
      const length = Math.min(Math.max(byteLength, WINDOW_BYTES), copy.byteLength - byteOffset);
      [start, window] = [byteOffset, copy.scopedBytes({ byteOffset, byteLength: length })];
    }
    const from = byteOffset - start;
    views[positions[at] as number] = window.subarray(from, from + byteLength);
  }
}
