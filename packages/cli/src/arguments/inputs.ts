import { extname } from 'node:path';
import type { HostTensor } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import type { Feed, ValueSpec } from '@tensorport/onnx';
import { misuse, within } from '../failure.js';
import { valueFromJson } from '../formats/json-input.js';
import { type Json, parseJson } from '../formats/json-syntax.js';
import { isNpy, readNpy } from '../formats/npy.js';
import { isSafetensors, readSafetensors } from '../formats/safetensors.js';
import { readSource, refusal, type Source } from '../formats/source.js';
import { namesOf, splitNamedPath } from './named-path.js';

export type Feeds = Record<string, Feed>;

/** JSON becomes a tensor once the input that it is for, and so its dtype, is known. */
type Value = HostTensor | Json;

/** Reads each `--input`, as the tensors that `specs` ask for. */
export async function readInputs(
  given: readonly string[],
  specs: readonly ValueSpec[],
): Promise<Feeds> {
  const feeds = new Map<string, Feed>();
  for (const argument of given) {
    const { name: chosen, path } = splitNamedPath(argument, specs);
    const source = await readSource(path);
    for (const [name, value] of assign(await decode(source), chosen, specs, source)) {
      if (feeds.has(name)) throw misuse(`the input ${quote(name)} is given twice.`);
      const spec = specs.find((each) => each.name === name);
      try {
        feeds.set(name, toFeed(value, spec));
      } catch (error) {
        throw within(`${source.name}, input ${quote(name)}`, error);
      }
    }
  }
  return Object.fromEntries(feeds);
}

/** The content tells the format. The extension only chooses which reader explains a damaged file. */
async function decode(source: Source): Promise<Value | Map<string, Value>> {
  const extension = extname(source.name).toLowerCase();
  if (isNpy(source)) return readNpy(source);
  if (isSafetensors(source) || extension === '.safetensors') return readSafetensors(source);
  if (source.bytes.toString('latin1', 0, 4) === 'PK\x03\x04') {
    throw refusal(source, 'is a ZIP archive, such as .npz', {
      fix: 'Unpack it, and pass each .npy file as --input NAME=FILE.',
    });
  }
  return extension === '.npy' ? readNpy(source) : parseJson(source);
}

/** Says which input each tensor of a file is for. */
function assign(
  contents: Value | Map<string, Value>,
  chosen: string | undefined,
  specs: readonly ValueSpec[],
  source: Source,
): Iterable<[string, Value]> {
  if (
    !(contents instanceof Map) ||
    isOneTensor(contents, specs) ||
    isOneMap(contents, chosen, specs)
  ) {
    const name = chosen ?? (specs.length === 1 ? specs[0]?.name : undefined);
    if (name !== undefined) return [[name, contents as Value]];
    throw misuse(
      `${source.name} holds a tensor with no name, and the model's inputs are ${namesOf(specs)}.`,
      'Pass it as --input NAME=FILE.',
    );
  }
  if (chosen === undefined) return contents;
  const value = contents.size === 1 ? [...contents.values()][0] : contents.get(chosen);
  if (value !== undefined) return [[chosen, value]];
  throw misuse(
    `${source.name} holds ${contents.size} tensors, and none is named ${quote(chosen)}.`,
  );
}

/** Whether an object is `{ dtype, shape, data }`, and not tensors by name. A model may have an input `data`. */
function isOneTensor(members: Map<string, Value>, specs: readonly ValueSpec[]): boolean {
  if (!members.has('data') || isTensor(members.get('data'))) return false;
  const isInput = (key: string): boolean => specs.some(({ name }) => name === key);
  return ['dtype', 'shape'].some((key) => members.has(key) && !isInput(key));
}

/** Whether an object is the entries of a map, and not values by name. */
function isOneMap(
  members: Map<string, Value>,
  chosen: string | undefined,
  specs: readonly ValueSpec[],
): boolean {
  const spec = specs.length === 1 ? specs[0] : specs.find(({ name }) => name === chosen);
  return Boolean(spec?.keys) && !(members.get(spec?.name ?? '') instanceof Map);
}

function isTensor(value: Value | undefined): value is HostTensor {
  return typeof value === 'object' && value !== null && 'data' in value;
}

function toFeed(value: Value, spec: ValueSpec | undefined): Feed {
  if (!spec && !isTensor(value) && !(value instanceof Map && value.has('dtype'))) {
    throw misuse(
      'the model has no required input of this name.',
      'Check the name with `tensorport inspect`. An optional input needs a "dtype".',
    );
  }
  const feed = (isTensor(value) ? value : valueFromJson(value, spec)) as Feed;
  const dtype = (feed as Partial<HostTensor> | null)?.dtype;
  if (!spec || !dtype || dtype === spec.dtype) return feed;
  throw misuse(`it must be ${spec.dtype}, but is ${dtype}.`, `Save it as ${spec.dtype}.`);
}
