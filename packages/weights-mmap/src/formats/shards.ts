// A checkpoint in several safetensors files, and the index that says which holds each tensor.

import { paced, quote, type Steps } from '@tensorport/core/backend';
import type { MetadataValue } from '../api.js';
import type { Files } from '../files.js';
import type { MappedFile } from '../mapped-file.js';
import { badFile, type Contents, type Entry } from './contents.js';
import { detectFormat } from './detect.js';
import { checkJsonLength, forEachMember, takeObject } from './json.js';
import { copyMetadata, readSafetensors } from './safetensors.js';

type Shard = [file: string, tensors: Set<string>];

export async function readShards(index: MappedFile, files: Files): Promise<Contents> {
  const { signal } = files;
  checkJsonLength(index, index.byteLength);
  const json = asUtf8(await index.read(0, index.byteLength, signal));
  const { shards, given } = await paced(readIndex(index, json), signal);
  index.checkHasFolder('the index of a sharded checkpoint');

  const entries: Entry[] = [];
  const metadata: Record<string, MetadataValue> = Object.create(null);
  for (const [name, wanted] of shards) {
    const shard = await files.openPart(index, name, 'shard');
    if (detectFormat(shard) !== 'safetensors') throw badFile(shard, 'is not safetensors');
    const contents = await readSafetensors(shard, signal);
    Object.assign(metadata, contents.metadata);
    await paced(takeWanted(contents.entries, wanted, entries), signal);
    for (const missing of wanted) {
      throw badFile(shard, `lacks the tensor ${quote(missing)}, which ${index.path} puts in it`);
    }
  }
  copyMetadata(given, metadata);
  return { format: 'safetensors', entries, metadata };
}

/** Adds to `taken` the entries that `wanted` names, and strikes their names from it. */
function* takeWanted(entries: readonly Entry[], wanted: Set<string>, taken: Entry[]): Steps {
  for (const [position, entry] of entries.entries()) {
    if (wanted.delete(entry.name)) taken.push(entry);
    if (position % 4096 === 4095) yield;
  }
}

/** Windows PowerShell saves text as UTF-16. */
function asUtf8(text: Uint8Array): Uint8Array {
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[text.subarray(0, 2).join()];
  return encoding ? Buffer.from(new TextDecoder(encoding).decode(text)) : text;
}

function* readIndex(
  index: MappedFile,
  json: Uint8Array,
): Steps<{ shards: Shard[]; given: unknown }> {
  const { object: weightMap, rest } = yield* takeObject(index, json, 'weight_map');
  let given: unknown;
  yield* forEachMember(index, rest, (key, value) => {
    if (key === 'metadata') given = value;
  });
  if (!weightMap)
    throw badFile(index, 'is JSON, but not a safetensors index: it has no weight_map');
  return { shards: yield* groupByShard(index, weightMap), given };
}

function* groupByShard(index: MappedFile, weightMap: Uint8Array): Steps<Shard[]> {
  const shards = new Map<string, Set<string>>();
  yield* forEachMember(index, weightMap, (name, shard) => {
    if (typeof shard !== 'string') {
      throw badFile(index, `is damaged: it names no file for the tensor ${quote(name)}`);
    }
    shards.set(shard, (shards.get(shard) ?? new Set()).add(name));
  });
  return [...shards].sort(([a], [b]) => (a < b ? -1 : 1));
}
