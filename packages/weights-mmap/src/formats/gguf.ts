import { basename } from 'node:path';
import { paced, quote, type Steps } from '@tensorport/core/backend';
import type { Files } from '../files.js';
import type { MappedFile } from '../mapped-file.js';
import { badFile, type Contents, checkLayout, type Entry, tooLarge } from './contents.js';
import { type Header, MAX_TENSORS, readHeader } from './gguf-header.js';

const DEFAULT_ALIGNMENT = 32;
const PART_SUFFIX = /-\d{5}-of-\d{5}\.gguf$/;
const SAME_SOURCE = 'Download all the parts again, from one revision of the model.';

/** Reads a GGUF file. Any part of a split file stands for them all. */
export async function readGguf(
  file: MappedFile,
  files: Files,
  packLists?: string,
): Promise<Contents> {
  const opened = await readHeader(file, files.signal, packLists);
  const entries: Entry[][] = [];
  let first: Header | undefined;
  // Merging a split file leaves its `split.count` at zero.
  const isSplit = wholeNumber(opened, 'split.count', 1) > 1;
  for await (const part of isSplit ? readParts(opened, files, packLists) : [opened]) {
    first ??= part;
    entries.push(await paced(locateTensors(part, first), files.signal));
  }
  const { metadata, packedLists } = first ?? opened;
  return { format: 'gguf', entries: entries.flat(), metadata, packedLists };
}

async function* readParts(opened: Header, files: Files, packLists?: string): AsyncIterable<Header> {
  opened.file.checkHasFolder('a part of a split GGUF file');
  const count = wholeNumber(opened, 'split.count');
  const openedIndex = wholeNumber(opened, 'split.no');
  const expectedTensors = wholeNumber(opened, 'split.tensors.count');
  if (expectedTensors > MAX_TENSORS) {
    throw tooLarge(opened.file, `has ${expectedTensors} tensors, but the limit is ${MAX_TENSORS}`);
  }
  const stem = partStem(opened.file, openedIndex, count);
  let tensors = 0;
  for (let index = 0; index < count && tensors <= expectedTensors; index++) {
    const name = stem + partSuffix(index, count);
    const part =
      index === openedIndex
        ? opened
        : await readHeader(
            await files.openPart(opened.file, name, 'part'),
            files.signal,
            packLists,
          );
    checkKey(part, 'split.no', index);
    checkKey(part, 'split.count', count);
    checkKey(part, 'split.tensors.count', expectedTensors);
    tensors += part.tensors.length;
    yield part;
  }
  if (tensors !== expectedTensors) {
    const problem = `declares ${expectedTensors} tensors in all, but its parts have ${tensors < expectedTensors ? tensors : 'more'}`;
    throw badFile(opened.file, problem, SAME_SOURCE);
  }
}

function partSuffix(index: number, count: number): string {
  const digits = (value: number): string => String(value).padStart(5, '0');
  return `-${digits(index + 1)}-of-${digits(count)}.gguf`;
}

/** What the names of all the parts start with. */
function partStem(file: MappedFile, index: number, count: number): string {
  const name = basename(file.path);
  const suffix = partSuffix(index, count);
  if (index >= count)
    throw badFile(file, `is damaged: it claims to be part ${index + 1} of ${count}`);
  if (PART_SUFFIX.exec(name)?.[0] === suffix) return name.slice(0, -suffix.length);
  const problem = `is part ${index + 1} of ${count}, but its name does not end in ${quote(suffix)}`;
  throw badFile(file, problem, 'The other parts are found by that name, so rename it.');
}

function checkKey(part: Header, key: string, expected: number): void {
  const actual = wholeNumber(part, key);
  if (actual === expected) return;
  const problem = `does not belong with the other parts: its ${quote(key)} must be ${expected}, but is ${actual}`;
  throw badFile(part.file, problem, SAME_SOURCE);
}

function wholeNumber({ file, metadata }: Header, key: string, fallback?: number): number {
  const value = metadata[key] ?? fallback;
  const number = typeof value === 'bigint' ? Number(value) : value;
  if (typeof number === 'number' && Number.isSafeInteger(number) && number >= 0) return number;
  const actual =
    typeof number === 'number' ? number : number === undefined ? 'missing' : 'no number';
  throw badFile(file, `is damaged: ${quote(key)} must be a whole number, but is ${actual}`);
}

function* locateTensors(part: Header, first: Header): Steps<Entry[]> {
  const { file } = part;
  const alignment = alignmentOf(part, first);
  const dataStart = roundUp(part.byteLength, alignment);
  const entries: Entry[] = [];
  for (const { name, dtype, type, shape, byteLength, offset } of part.tensors) {
    if (entries.length % 4096 === 0) yield;
    if (offset % alignment !== 0) {
      const problem = `is damaged: the tensor ${quote(name)} is at offset ${offset}, which is not a multiple of the alignment ${alignment}`;
      throw badFile(file, problem);
    }
    entries.push({ name, dtype, type, shape, byteLength, file, byteOffset: dataStart + offset });
  }
  yield* checkLayout(entries);
  return entries;
}

function alignmentOf(part: Header, first: Header): number {
  const inherited = statedAlignment(first, DEFAULT_ALIGNMENT);
  // Python's writer pads every part alike, but says how only in the first. A part that is padded by
  // the default instead has another length, unless both ways put its data in the same place.
  const last = part.tensors.at(-1);
  const dataLength = last ? roundUp(last.offset + last.byteLength, inherited) : 0;
  const fits = roundUp(part.byteLength, inherited) + dataLength === part.file.byteLength;
  return statedAlignment(part, fits ? inherited : DEFAULT_ALIGNMENT);
}

function statedAlignment(header: Header, fallback: number): number {
  const alignment = wholeNumber(header, 'general.alignment', fallback);
  if (Number.isInteger(Math.log2(alignment))) return alignment;
  const problem = `is damaged: "general.alignment" must be a power of two, but is ${alignment}`;
  throw badFile(header.file, problem);
}

function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}
