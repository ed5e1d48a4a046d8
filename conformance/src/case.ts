// A case is a folder with model.onnx, and with input_N.pb and output_N.pb in each test_data_set_N.

import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type HostTensor, TensorportError } from '@tensorport/core';
import { arrayOver, isBytes, paced } from '@tensorport/core/backend';
import { Message, readTensor } from '@tensorport/weights-mmap/onnx';

// Field numbers in onnx.proto.
const [MODEL_GRAPH, GRAPH_NODE, NODE_OPERATOR] = [7, 1, 4];

export interface DataSet {
  readonly inputs: readonly HostTensor[];
  readonly outputs: readonly HostTensor[];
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

export async function readDataSets(folder: string): Promise<DataSet[]> {
  const sets = await numbered(folder, 'test_data_set_');
  const read = async (set: string, prefix: string): Promise<HostTensor[]> =>
    Promise.all((await numbered(set, prefix)).map(readTensorFile));
  return Promise.all(
    sets.map(async (set) => ({
      inputs: await read(set, 'input_'),
      outputs: await read(set, 'output_'),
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

async function readTensorFile(path: string): Promise<HostTensor> {
  const { dtype, shape, data } = await paced(readTensor(Message.of(await readFile(path))));
  if (!dtype || !isBytes(data)) {
    throw new TensorportError('UNSUPPORTED', `${path} does not hold a tensor of numbers.`);
  }
  return { dtype, shape, data: arrayOver(dtype, new Uint8Array(data)) } as HostTensor;
}
