import { TensorportError } from '@tensorport/core';
import { quote, type Steps } from '@tensorport/core/backend';
import type { MetadataValue, WeightInfo, Weights } from '../api.js';
import type { MappedFile } from '../mapped-file.js';

/** A tensor, and where its bytes are. */
export interface Entry extends WeightInfo {
  readonly file: MappedFile;
  readonly byteOffset: number;
}

/** What a format's reader finds. */
export interface Contents {
  readonly format: Weights['format'];
  readonly entries: readonly Entry[];
  readonly metadata: Readonly<Record<string, MetadataValue>>;
  readonly packedLists?: Weights['packedLists'];
}

export const DOWNLOAD_AGAIN = 'If its download was interrupted, download it again.';

/** `problem` continues a sentence that starts with the file's name. */
export function badFile(file: MappedFile, problem: string, fix?: string): TensorportError {
  return new TensorportError('BAD_FILE', `${file.path} ${problem}.`, { fix });
}

export function tooLarge(file: MappedFile, problem: string): TensorportError {
  return new TensorportError('LIMIT_EXCEEDED', `${file.path} ${problem}.`);
}

export function checkInside({ file, name, byteOffset, byteLength }: Entry): void {
  const end = byteOffset + byteLength;
  if (end <= file.byteLength) return;
  const problem = `is cut short: the tensor ${quote(name)} ends at byte ${end}, but the file has ${file.byteLength}`;
  throw badFile(file, problem, DOWNLOAD_AGAIN);
}

/** Sorts one file's entries by their place in it, and throws if any overlap or pass its end. */
export function* checkLayout(entries: Entry[]): Steps {
  const isBefore = (entry: Entry, at: number): boolean =>
    at > 0 && entry.byteOffset < (entries[at - 1] as Entry).byteOffset;
  if (entries.some(isBefore)) entries.sort((a, b) => a.byteOffset - b.byteOffset);
  let previous: Entry | undefined;
  for (let position = 0; position < entries.length; position++) {
    if (position % 4096 === 4095) yield;
    const entry = entries[position] as Entry;
    checkInside(entry);
    if (entry.byteLength === 0) continue;
    if (previous && entry.byteOffset < previous.byteOffset + previous.byteLength) {
      const names = `${quote(previous.name)} and ${quote(entry.name)}`;
      throw badFile(entry.file, `is damaged: the tensors ${names} overlap`);
    }
    previous = entry;
  }
}
