// A case is a folder with model.onnx, and with input_N.pb and output_N.pb in each test_data_set_N.

import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AnyModel, ValueSpec } from '@tensorport/onnx';
import type { HostValue } from '@tensorport/onnx/tools';
import { Message } from '@tensorport/weights-mmap/onnx';
import { decodeValue } from './values.js';

// Field numbers in onnx.proto.
const [MODEL_GRAPH, GRAPH_NODE, NODE_OPERATOR] = [7, 1, 4];

export interface DataSet {
  readonly inputs: readonly HostValue[];
  readonly outputs: readonly HostValue[];
}

export const modelOf = (folder: string): string => join(folder, 'model.onnx');

/** Every case in `folder` or beneath it, in order of name. */
export async function findCases(folder: string): Promise<string[]> {
  if (existsSync(modelOf(folder))) return [folder];
  const entries = await readdir(folder, { withFileTypes: true });
  const inner = entries
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));
  return (await Promise.all(inner.sort().map(findCases))).flat();
}

/** A file does not say what kind of value it holds, so the model's inputs and outputs do. */
export async function readDataSets(folder: string, model: AnyModel): Promise<DataSet[]> {
  const sets = await numbered(folder, 'test_data_set_');
  const read = async (
    set: string,
    prefix: string,
    specs: readonly ValueSpec[],
  ): Promise<HostValue[]> => {
    const files = await Promise.all((await numbered(set, prefix)).map((path) => readFile(path)));
    return files.map((bytes, at) => decodeValue(Message.of(bytes), specs[at] ?? {}));
  };
  return Promise.all(
    sets.map(async (set) => ({
      inputs: await read(set, 'input_', model.inputs),
      outputs: await read(set, 'output_', model.outputs),
    })),
  );
}

/** The operators of the main graph. */
export async function readOperators(folder: string): Promise<string[]> {
  const graph = Message.of(await readFile(modelOf(folder))).message(MODEL_GRAPH);
  return Array.from(graph?.messages(GRAPH_NODE) ?? [], (node) => node.string(NODE_OPERATOR));
}

async function numbered(folder: string, prefix: string): Promise<string[]> {
  const numberOf = (name: string): number => Number.parseInt(name.slice(prefix.length), 10);
  const names = (await readdir(folder)).filter((name) => name.startsWith(prefix));
  return names.sort((a, b) => numberOf(a) - numberOf(b)).map((name) => join(folder, name));
}
