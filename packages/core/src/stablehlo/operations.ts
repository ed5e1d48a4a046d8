// Walks the operations of MLIR's bytecode.

import type { Steps } from '../async/steps.js';
import { Cursor, entryOf } from './container.js';
import { MAX_DEPTH, tooDeep } from './outline.js';
import { open, SECTION, SINCE, type Tables } from './tables.js';

/** The bits of an operation's mask, which say what parts it has. */
export const HAS = {
  attributes: 0x01,
  results: 0x02,
  operands: 0x04,
  successors: 0x08,
  regions: 0x10,
  useOrders: 0x20,
  properties: 0x40,
} as const;

const OPERATIONS_PER_STEP = 256;

/** A section around the regions of one operation. */
export interface NestedSection {
  readonly outer: NestedSection | undefined;
  /** Where its length is written. Its contents follow that. */
  readonly lengthStart: number;
  readonly start: number;
  readonly end: number;
}

/** An operation, with indices into the tables. */
export interface Operation {
  readonly name: string;
  readonly parent: Operation | undefined;
  readonly section: NestedSection | undefined;
  /** Where the index of its name is written. Its mask follows that. */
  readonly start: number;
  readonly maskAt: number;
  /** Where the index of its dictionary is written, or would be. */
  readonly dictionaryStart: number;
  readonly dictionaryEnd: number;
  readonly dictionary: number | undefined;
  readonly properties: number | undefined;
  readonly firstOperandType: number | undefined;
  /** How many arguments its first block has. Undefined if it has no block. */
  argumentCount?: number;
}

/** The region that is being read. */
interface Region {
  readonly cursor: Cursor;
  readonly owner: Operation | undefined;
  readonly section: NestedSection | undefined;
  readonly depth: number;
  /** The type of each value in sight, by its number. */
  readonly types: Map<number, number>;
  /** The number of the next value that it defines, and of the first that a region in it does. */
  next: number;
  readonly limit: number;
}

/** The operations whose names `isWanted` accepts, each before those that it holds. */
export function* findOperations(
  tables: Tables,
  isWanted: (name: string) => boolean,
): Steps<Operation[]> {
  const { version, operationNames } = tables;
  const wanted = new Set(operationNames.filter(isWanted));
  const found: Operation[] = [];
  let count = 0;

  function* readBlock(region: Region): Steps {
    const { cursor, owner } = region;
    const [operationCount, hasArguments] = cursor.flagged();
    const argumentCount = hasArguments ? readArguments(region, version) : 0;
    if (owner) owner.argumentCount ??= argumentCount;
    for (let done = 0; done < operationCount; done++) {
      if (++count % OPERATIONS_PER_STEP === 0) yield;
      const operation = readOperation(region, operationNames);
      if (wanted.has(operation.name)) found.push(operation);
      if (tables.file.readUInt8(operation.maskAt) & HAS.regions) {
        yield* readRegions(region, operation);
      }
    }
  }

  function* readRegions(outer: Region, owner: Operation): Steps {
    if (outer.depth >= MAX_DEPTH) throw tooDeep('regions', 'Flatten its control flow.');
    let { cursor, section } = outer;
    const [regionCount, isIsolated] = cursor.flagged();
    if (isIsolated && version >= SINCE.nestedSections) {
      const lengthStart = cursor.at + 1;
      const { start, end } = cursor.section();
      section = { outer: section, lengthStart, start, end };
      cursor = new Cursor(cursor.file, start, end);
    }
    const [types, next] = isIsolated ? [new Map<number, number>(), 0] : [outer.types, outer.limit];
    for (let done = 0; done < regionCount; done++) {
      const blockCount = cursor.integer();
      if (blockCount === 0) continue;
      const limit = next + cursor.integer();
      const region = { cursor, owner, section, depth: outer.depth + 1, types, next, limit };
      for (let block = 0; block < blockCount; block++) yield* readBlock(region);
    }
  }

  const top = { owner: undefined, section: undefined, depth: 0, next: 0, limit: 0 };
  yield* readBlock({ ...top, cursor: open(tables, SECTION.ir), types: new Map() });
  return found;
}

/** Defines a block's arguments, and gives their count. */
function readArguments(region: Region, version: number): number {
  const { cursor } = region;
  const count = cursor.integer();
  for (let done = 0; done < count; done++) {
    const [type, hasLocation] =
      version < SINCE.optionalLocations ? [cursor.integer(), true] : cursor.flagged();
    if (hasLocation) cursor.integer();
    region.types.set(region.next++, type);
  }
  if (version >= SINCE.useOrders && cursor.byte() !== 0) skipUseOrders(cursor, count);
  return count;
}

/** Reads all that comes before its regions. */
function readOperation(region: Region, names: readonly string[]): Operation {
  const { cursor, owner, section, types } = region;
  const start = cursor.at;
  const name = entryOf(names, cursor.integer());
  const maskAt = cursor.at;
  const mask = cursor.byte();
  // Its location.
  cursor.integer();
  const dictionaryStart = cursor.at;
  const dictionary = mask & HAS.attributes ? cursor.integer() : undefined;
  const dictionaryEnd = cursor.at;
  const properties = mask & HAS.properties ? cursor.integer() : undefined;
  const results = mask & HAS.results ? cursor.integers() : [];
  const [firstOperand = -1] = mask & HAS.operands ? cursor.integers() : [];
  if (mask & HAS.successors) cursor.integers();
  if (mask & HAS.useOrders) skipUseOrders(cursor, results.length);
  for (const type of results) types.set(region.next++, type);
  return {
    name,
    parent: owner,
    section,
    start,
    maskAt,
    dictionaryStart,
    dictionaryEnd,
    dictionary,
    properties,
    firstOperandType: types.get(firstOperand),
  };
}

/** With one value, neither the count of the lists nor each one's value is written. */
function skipUseOrders(cursor: Cursor, valueCount: number): void {
  for (let lists = valueCount > 1 ? cursor.integer() : 1; lists > 0; lists--) {
    if (valueCount > 1) cursor.integer();
    for (let [length] = cursor.flagged(); length > 0; length--) cursor.integer();
  }
}
