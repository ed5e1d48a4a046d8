// Many strings in a few typed arrays. A `Map` of a vocabulary takes ten times the memory, and as much longer to fill.

/** String `i` is the UTF-8 from `ends[i - 1]`, or 0, to `ends[i]`. */
export interface StringList {
  readonly bytes: Uint8Array;
  readonly ends: Uint32Array;
}

/** A list with a hash table over it. A slot holds a string's index plus one. */
export interface StringTable extends StringList {
  readonly slots: Uint32Array;
  readonly seed: number;
  /** The most bytes that one string has. */
  readonly longest: number;
}

/** Parts the two halves of a merge. UTF-8 never has it. */
export const PAIR_SEPARATOR = 0xff;

const SPACE = 0x20;

export function sharedBytes(length: number): Uint8Array {
  return new Uint8Array(new SharedArrayBuffer(length));
}

export function sharedWords(length: number): Uint32Array {
  return new Uint32Array(new SharedArrayBuffer(4 * length));
}

export function listOf(strings: readonly string[]): StringList {
  const total = strings.reduce((sum, string) => sum + Buffer.byteLength(string), 0);
  const bytes = sharedBytes(total);
  const writer = Buffer.from(bytes.buffer);
  const ends = sharedWords(strings.length);
  let end = 0;
  strings.forEach((string, index) => {
    end += writer.write(string, end);
    ends[index] = end;
  });
  return { bytes, ends };
}

export function startOf({ ends }: StringList, index: number): number {
  return index === 0 ? 0 : (ends[index - 1] as number);
}

export function stringAt(list: StringList, index: number): string {
  const { buffer, byteOffset, length } = list.bytes;
  const bytes = Buffer.from(buffer, byteOffset, length);
  return bytes.toString('utf8', startOf(list, index), list.ends[index]);
}

/** Turns merges that are written `left right` into pairs, in place. Gives the first that is no pair, or -1. */
export function separatePairs({ bytes, ends }: StringList): number {
  let start = 0;
  for (let index = 0; index < ends.length; index++) {
    const end = ends[index] as number;
    let at = start + 1;
    while (at < end && bytes[at] !== SPACE) at++;
    if (at >= end) return index;
    bytes[at] = PAIR_SEPARATOR;
    start = end;
  }
  return -1;
}

/** Of equal strings, the one that `keeps` names is found. An empty one is never found. */
export function indexStrings(list: StringList, keeps: 'first' | 'last'): StringTable {
  const { bytes, ends } = list;
  const slots = sharedWords(2 ** Math.ceil(Math.log2(1.5 * ends.length + 2)));
  // A file cannot know the seed, so it cannot choose strings that collide.
  const table = { bytes, ends, slots, seed: (Math.random() * 2 ** 30) | 0, longest: 0 };
  const replaces = keeps === 'last';
  let start = 0;
  for (let index = 0; index < ends.length; index++) {
    const end = ends[index] as number;
    if (end === start) continue;
    const slot = slotOf(table, bytes, start, end);
    if (replaces || slots[slot] === 0) slots[slot] = index + 1;
    if (end - start > table.longest) table.longest = end - start;
    start = end;
  }
  return table;
}

/** The index of the string that is these bytes, or -1. */
export function find(table: StringTable, key: Uint8Array, start: number, end: number): number {
  if (end - start > table.longest) return -1;
  return (table.slots[slotOf(table, key, start, end)] as number) - 1;
}

export function findString(table: StringTable, string: string): number | undefined {
  const key = Buffer.from(string);
  const index = find(table, new Uint8Array(key), 0, key.length);
  return index < 0 ? undefined : index;
}

/** The slot that holds the key, or the free one where it belongs. */
function slotOf(table: StringTable, key: Uint8Array, start: number, end: number): number {
  const { bytes, ends, slots } = table;
  let hash = table.seed;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (key[at] as number), 0x9e3779b1);
  const mask = slots.length - 1;
  for (let slot = hash >>> Math.clz32(mask); ; slot = (slot + 1) & mask) {
    const held = slots[slot] as number;
    if (held === 0) return slot;
    let own = held === 1 ? 0 : (ends[held - 2] as number);
    if ((ends[held - 1] as number) - own !== end - start) continue;
    let at = start;
    while (at < end && key[at] === bytes[own++]) at++;
    if (at === end) return slot;
  }
}
