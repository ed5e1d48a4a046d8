// Saved models and executables. Their checksums are made right again, so that mutants reach the
// headers' checks. Machine code is trusted, and no runtime is ever given any that was changed.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { type Client, createClient, hostTensor } from '@tensorport/core';
import { checkShape, elementCount, readEnvelope } from '@tensorport/core/backend';
import { loadModel, type Model } from '@tensorport/onnx';
import { describeModel } from '@tensorport/onnx/tools';
import {
  inspectExecutable,
  inspectSavedModel,
} from '../../../packages/cli/dist/commands/inspect/saved.js';
import { mutateBytes } from '../mutate/bytes.js';
import { mutateJson } from '../mutate/json.js';
import type { Target } from '../target.js';

const MODEL = { checksum: 12, bodyChecksum: 16, headerLength: 20, header: 24 } as const;
const ENVELOPE = { checksum: 12, headerLength: 44, header: 48 } as const;
const ALIGNMENT = 64;
const MAX_FEED_ELEMENTS = 4096;

const packageFile = (path: string): Buffer =>
  readFileSync(new URL(`../../../packages/${path}`, import.meta.url));
const savedSample = (): Buffer => packageFile('onnx/test/samples/version-1.tpm');
const aligned = (offset: number): number => Math.ceil(offset / ALIGNMENT) * ALIGNMENT;

function partsOf(file: Buffer): { header: Buffer; body: Buffer } {
  const end = MODEL.header + file.readUInt32LE(MODEL.headerLength);
  return { header: file.subarray(MODEL.header, end), body: file.subarray(aligned(end)) };
}

function withHeader(file: Buffer, change: (header: Buffer) => Buffer): Buffer {
  const { header: old, body } = partsOf(file);
  const header = change(old);
  const length = aligned(MODEL.header + header.length);
  const head = Buffer.concat([file.subarray(0, MODEL.header), header], length);
  head.writeUInt32LE(header.length, MODEL.headerLength);
  head.writeUInt32LE(crc32(head.subarray(MODEL.bodyChecksum)), MODEL.checksum);
  return Buffer.concat([head, body]);
}

/** The same model, with a quotient, a pin, a flag and an output that is an input. */
function enriched(json: Buffer): Buffer {
  const header = JSON.parse(json.toString());
  const [variant] = header.variants;
  header.signature.inputs.push({ name: 'go', dtype: 'bool', shape: [] });
  header.signature.outputs.push({ name: 'echo', dtype: 'int64' });
  variant.parameters.push({ name: 'go', shape: [], largest: [], isFlag: true });
  variant.factors.push({ dividend: [[1, 0], [1]], divisor: 2 });
  variant.guards.push({ size: [[1, 1]], sign: 0, holds: false });
  variant.pins.push([1, 1]);
  variant.renamed.push(['echo', 'ids']);
  return Buffer.from(JSON.stringify(header));
}

export const savedModel = savedOn('iree', () => [
  savedSample(),
  withHeader(savedSample(), enriched),
]);

/** The kind that holds its ONNX file, and no code. */
export const savedSource = savedOn('cpu', () => [packageFile('onnx/test/samples/version-2.tpm')]);

function savedOn(backend: string, samples: Target['samples']): Target {
  let client: Client | undefined;
  return {
    samples,
    mutate: (sample, random) =>
      random.oneIn(8)
        ? mutateBytes(sample, random)
        : withHeader(sample, (header) => mutateJson(header, random)),
    async read(input, folder) {
      const path = join(folder, 'model.tpm');
      await writeFile(path, input);
      const summary = await describeModel(path);
      if (summary.kind === 'saved-model') inspectSavedModel(path, summary);

      client ??= await createClient(backend, { threads: 1 });
      await using model = await loadModel(input, { client, allowSaved: true });
      await call(model);
    },
  };
}

async function call(model: Model): Promise<void> {
  const feeds = model.inputs.map(({ name, dtype, shape: declared }) => {
    const sizes = declared.map((size) => (typeof size === 'number' ? size : 3));
    const shape = checkShape(sizes, name);
    const length = Math.min(elementCount(shape), MAX_FEED_ELEMENTS);
    return [name, hostTensor(dtype, shape, new Uint8Array(length).fill(1))] as const;
  });
  using outputs = await model.run(Object.fromEntries(feeds));
  for (const output of Object.values(outputs)) await output.read();
  await model.warmUp([Object.fromEntries(feeds.map(([name, { shape }]) => [name, shape]))]);
}

/** The executable in the sample of a saved model. */
function ireeEnvelope(): Buffer {
  const { header, body } = partsOf(savedSample());
  return body.subarray(0, JSON.parse(header.toString()).variants[0].program.executable.byteLength);
}

/** What IREE's driver keeps inside that executable's envelope. */
export function ireePayload(): Buffer {
  const file = ireeEnvelope();
  return file.subarray(ENVELOPE.header + file.readUInt32LE(ENVELOPE.headerLength));
}

export const envelope: Target = {
  samples: () => [packageFile('core/test/fixtures/format-1.tpexe'), ireeEnvelope()],
  mutate(sample, random) {
    const end = ENVELOPE.header + sample.readUInt32LE(ENVELOPE.headerLength);
    const header = mutateJson(sample.subarray(ENVELOPE.header, end), random);
    const whole = Buffer.concat([
      sample.subarray(0, ENVELOPE.header),
      header,
      sample.subarray(end),
    ]);
    whole.writeUInt32LE(header.length, ENVELOPE.headerLength);
    const file = random.oneIn(4) ? mutateBytes(sample, random) : whole;
    const sum = createHash('sha256').update(file.subarray(ENVELOPE.headerLength)).digest();
    if (file.length >= ENVELOPE.headerLength) sum.copy(file, ENVELOPE.checksum);
    return file;
  },
  async read(input) {
    await inspectExecutable('model.tpexe', input, new AbortController().signal);
    const fingerprint = { runtime: 'heap 1', features: ['carry'], settings: '' };
    await readEnvelope(input, undefined, { backend: 'heap', fingerprint });
  },
};
