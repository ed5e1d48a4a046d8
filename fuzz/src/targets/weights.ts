import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type HostTensor, hostTensor } from '@tensorport/core';
import { openWeights } from '@tensorport/weights-mmap';
import { encodeSafetensors } from '../../../packages/cli/dist/formats/safetensors.js';
import { mutateBytes } from '../mutate/bytes.js';
import { mutateJson } from '../mutate/json.js';
import type { Target } from '../target.js';
import { sampleGguf } from './gguf-sample.js';
import { onnx } from './onnx.js';

const LENGTH_BYTES = 8;

async function readAll(source: string | Uint8Array): Promise<void> {
  using weights = await openWeights(source);
  for (const name of weights.names) {
    if (weights.info(name).dtype) weights.get(name);
    else weights.bytes(name);
  }
}

function checkpoint(prefix: string): Buffer {
  const tensors = new Map<string, HostTensor>([
    [`${prefix}.weight`, hostTensor('float32', [2, 3], [1, 2, 3, 4, 5, 6])],
    [`${prefix}.step`, hostTensor('int64', [], [7])],
    [`${prefix}.none`, hostTensor('bfloat16', [0, 4], [])],
    [`${prefix}.mask`, hostTensor('bool', [3], [1, 0, 1])],
  ]);
  return Buffer.concat(encodeSafetensors(tensors));
}

function withHeader(file: Buffer, change: (header: Buffer) => Buffer): Buffer {
  const end = LENGTH_BYTES + file.readUInt32LE();
  const header = change(file.subarray(LENGTH_BYTES, end));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(header.length);
  return Buffer.concat([length, header, file.subarray(end)]);
}

export const safetensors: Target = {
  samples: () => [
    checkpoint('a'),
    withHeader(checkpoint('b'), (header) =>
      Buffer.from(`{"__metadata__":{"format":"pt"},${header.subarray(1)}`),
    ),
  ],
  mutate: (sample, random) =>
    random.oneIn(4)
      ? mutateBytes(sample, random)
      : withHeader(sample, (header) => mutateJson(header, random)),
  read: (input) => readAll(input),
};

export const shardIndex: Target = {
  samples() {
    const weight_map = { 'a.weight': 'a.part', 'a.step': './a.part', 'b.mask': 'b.part' };
    return [Buffer.from(JSON.stringify({ metadata: { total_size: 35 }, weight_map }, null, 2))];
  },
  mutate: mutateJson,
  async read(input, folder) {
    for (const name of ['a', 'b']) await writeFile(join(folder, `${name}.part`), checkpoint(name));
    await writeFile(join(folder, 'index.json'), input);
    await readAll(join(folder, 'index.json'));
  },
};

export const gguf: Target = {
  samples: () => [sampleGguf(1), sampleGguf(2)],
  mutate: (sample, random) => mutateBytes(sample, random),
  async read(input, folder) {
    await writeFile(join(folder, 'm-00001-of-00002.gguf'), input);
    await writeFile(join(folder, 'm-00002-of-00002.gguf'), sampleGguf(2, 1));
    await readAll(join(folder, 'm-00001-of-00002.gguf'));
  },
};

export const initializers: Target = { ...onnx, read: (input) => readAll(input) };
