import { writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { HostTensor } from '@tensorport/core';
import { quote, replaceFile } from '@tensorport/core/backend';
import { isNumeric, type ValueSpec } from '@tensorport/onnx';
import type { HostValue } from '@tensorport/onnx/tools';
import { misuse } from '../failure.js';
import { encodeJson } from '../formats/json-output.js';
import { encodeNpy } from '../formats/npy.js';
import { encodeSafetensors } from '../formats/safetensors.js';
import { printable } from '../terminal/text.js';
import { destinationOf } from './destination.js';
import { namesOf, splitNamedPath } from './named-path.js';

type Values = ReadonlyMap<string, HostValue>;
type Tensors = ReadonlyMap<string, HostTensor>;
type Encoder = (values: Values) => Uint8Array[];

const ENCODERS: Readonly<Record<string, Encoder>> = {
  '.npy': (values) => [...(values as Tensors)].flatMap(([name, tensor]) => encodeNpy(name, tensor)),
  '.safetensors': (values) => encodeSafetensors(values as Tensors),
  '.json': (values) => [Buffer.from(`${printable(encodeJson(values))}\n`)],
};

/** A file to write, and the outputs that go into it. */
export interface OutputFile {
  readonly path: string;
  readonly names: readonly string[];
  readonly encode: Encoder;
}

/** Checks each `--output`, so that a mistake costs no run. */
export async function planOutputs(
  given: readonly string[],
  specs: readonly ValueSpec[],
  model: string,
): Promise<OutputFile[]> {
  const files: OutputFile[] = [];
  for (const argument of given) {
    const file = await planOutput(argument, specs, model);
    if (files.some(({ path }) => path === file.path))
      throw misuse(`--output names ${file.path} twice.`);
    files.push(file);
  }
  return files;
}

async function planOutput(
  argument: string,
  specs: readonly ValueSpec[],
  model: string,
): Promise<OutputFile> {
  const { name, path } = splitNamedPath(argument, specs);
  const all = specs.map((spec) => spec.name);
  if (name !== undefined && !all.includes(name)) {
    throw misuse(`there is no output ${quote(name)}. The model has ${namesOf(specs)}.`);
  }
  const names = name === undefined ? all : [name];
  const extension = extname(path).toLowerCase();
  const encode = ENCODERS[extension];
  if (!encode) {
    throw misuse(
      `--output ${path} must end in .npy, .safetensors or .json.`,
      'To print the outputs, use --json with no --output.',
    );
  }
  const other = specs.find((spec) => names.includes(spec.name) && !isNumeric(spec));
  if (other && extension !== '.json') {
    throw misuse(
      `${path} can hold only tensors of numbers, and ${quote(other.name)} is none.`,
      'Write it to a .json file.',
    );
  }
  if (extension === '.npy' && names.length !== 1) {
    throw misuse(
      `${path} can hold one tensor, but the model's outputs are ${namesOf(specs)}.`,
      'Choose one with --output NAME=FILE, or write safetensors.',
    );
  }
  return { path: await destinationOf(path, model), names, encode };
}

/** Writes nothing unless every output fits its format. */
export async function writeOutputs(
  files: readonly OutputFile[],
  outputs: Values,
  signal: AbortSignal,
): Promise<void> {
  const encoded = files.map(({ path, names, encode }) => ({
    path,
    parts: encode(new Map([...outputs].filter(([name]) => names.includes(name)))),
  }));
  for (const { path, parts } of encoded) {
    await replaceFile(path, (file) => writeFile(file, parts, { signal }), signal);
  }
}
