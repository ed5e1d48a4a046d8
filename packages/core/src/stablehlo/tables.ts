// The tables of MLIR's bytecode, which its operations refer to by index.

import type { Steps } from '../async/steps.js';
import { Cursor, damaged, entryOf, MAGIC, type Section } from './container.js';

export const SECTION = {
  strings: 0,
  dialects: 1,
  data: 2,
  sizes: 3,
  ir: 4,
  properties: 8,
} as const;

/** The version of the format that brought each of these. */
export const SINCE = {
  dialectVersions: 1,
  nestedSections: 2,
  useOrders: 3,
  optionalLocations: 4,
  properties: 5,
  latest: 6,
} as const;

const ENTRIES_PER_STEP = 4096;

/** An attribute or a type. */
export interface Entry {
  readonly dialect: string;
  /** Otherwise it is MLIR text. */
  readonly isEncoded: boolean;
  readonly start: number;
  readonly end: number;
}

export interface Tables {
  readonly file: Buffer;
  readonly version: number;
  readonly headerLength: number;
  readonly sections: readonly Section[];
  readonly strings: readonly Cursor[];
  readonly dialects: readonly string[];
  readonly operationNames: readonly string[];
  readonly attributes: readonly Entry[];
  readonly types: readonly Entry[];
  /** Where the section of sizes starts listing them, after its two counts. */
  readonly sizesStart: number;
  readonly properties: readonly Cursor[];
}

type Container = Pick<Tables, 'file' | 'version' | 'sections'>;

export function* readTables(file: Buffer): Steps<Tables> {
  const cursor = new Cursor(file, MAGIC.length);
  const version = cursor.integer();
  if (version > SINCE.latest) throw damaged(`its version is ${version}, past ${SINCE.latest}`);
  // The name of the producer.
  while (cursor.byte() !== 0);
  const headerLength = cursor.at;
  const sections: Section[] = [];
  while (!cursor.isDone) {
    const section = cursor.section();
    if (sections.some(({ id }) => id === section.id)) throw damaged('it repeats a section');
    sections.push(section);
  }
  const container = { file, version, sections };
  const strings = yield* readStrings(open(container, SECTION.strings));
  const names = yield* readNames(container, strings);
  const entries = yield* readEntries(container, names.dialects);
  const properties: Cursor[] = [];
  if (sections.some(({ id }) => id === SECTION.properties)) {
    const list = open(container, SECTION.properties);
    yield* repeat(list.integer(), () => properties.push(list.blob()));
  }
  return { ...container, headerLength, strings, ...names, ...entries, properties };
}

export function open({ file, sections }: Container, wanted: number): Cursor {
  const section = sections.find(({ id }) => id === wanted);
  if (!section) throw damaged(`it lacks section ${wanted}`);
  return new Cursor(file, section.start, section.end);
}

/** Text that ends in a zero byte. It is cut, since no name that matters is long. */
export function textOf({ file, at, end }: Cursor): string {
  return file.toString('utf8', at, Math.min(end - 1, at + 2 ** 16));
}

/** Each call must read something, so that a false count soon meets the end. */
function* repeat(count: number, read: () => void): Steps {
  for (let done = 0; done < count; done++) {
    if (done % ENTRIES_PER_STEP === 0) yield;
    read();
  }
}

/** Their lengths come first, in reverse. */
function* readStrings(cursor: Cursor): Steps<Cursor[]> {
  const strings: Cursor[] = [];
  let end = cursor.end;
  yield* repeat(cursor.integer(), () => {
    const start = end - cursor.integer();
    if (start < cursor.at) throw damaged('its strings do not fit their section');
    strings.push(new Cursor(cursor.file, start, end));
    end = start;
  });
  return strings.reverse();
}

/** Calls `read` for each entry in the rest of a section, which groups them by dialect. */
function* readGroups(cursor: Cursor, dialects: string[], read: (dialect: string) => void): Steps {
  while (!cursor.isDone) {
    const dialect = entryOf(dialects, cursor.integer());
    yield* repeat(cursor.integer(), () => read(dialect));
  }
}

function* readNames(
  container: Container,
  strings: readonly Cursor[],
): Steps<Pick<Tables, 'operationNames'> & { dialects: string[] }> {
  const { version } = container;
  const cursor = open(container, SECTION.dialects);
  const name = (flaggedSince: number): [text: string, flag: boolean] => {
    const [index, flag] = version < flaggedSince ? [cursor.integer(), false] : cursor.flagged();
    return [textOf(entryOf(strings, index)), flag];
  };
  const dialects: string[] = [];
  yield* repeat(cursor.integer(), () => {
    const [dialect, hasVersion] = name(SINCE.dialectVersions);
    if (hasVersion) cursor.section();
    dialects.push(dialect);
  });
  // The same version put the count of the names here.
  if (version >= SINCE.optionalLocations) cursor.integer();
  const operationNames: string[] = [];
  yield* readGroups(cursor, dialects, (dialect) =>
    operationNames.push(`${dialect}.${name(SINCE.properties)[0]}`),
  );
  return { dialects, operationNames };
}

function* readEntries(
  container: Container,
  dialects: string[],
): Steps<Pick<Tables, 'attributes' | 'types' | 'sizesStart'>> {
  const [sizes, data] = [open(container, SECTION.sizes), open(container, SECTION.data)];
  const [attributeCount, typeCount] = [sizes.integer(), sizes.integer()];
  const sizesStart = sizes.at;
  const attributes: Entry[] = [];
  const types: Entry[] = [];
  yield* readGroups(sizes, dialects, (dialect) => {
    const [length, isEncoded] = sizes.flagged();
    const entry = { dialect, isEncoded, start: data.skip(length), end: data.at };
    (attributes.length < attributeCount ? attributes : types).push(entry);
  });
  if (attributes.length !== attributeCount || types.length !== typeCount) {
    throw damaged('it miscounts its attributes and types');
  }
  return { attributes, types, sizesStart };
}
