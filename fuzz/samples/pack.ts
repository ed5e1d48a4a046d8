import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { decodeModel, usesIn } from '../src/mutate/onnx.js';
import { TENSOR, typeOf } from '../src/mutate/onnx-tensor.js';
import { encode, message, messagesIn, valuesOf } from '../src/mutate/protobuf.js';

const MAX_MODEL_BYTES = 40_000;
const FLOAT32 = 1;
const PERIOD_BYTES = 4 * 11;

/** Random floats do not compress, and a few are as good as many. */
function simplify(model) {
  for (const tensor of messagesIn(model, 'tensor').filter((each) => typeOf(each) === FLOAT32)) {
    const [data = []] = valuesOf(tensor, TENSOR.data);
    if (data.length > PERIOD_BYTES) data.fill(Buffer.from(data.subarray(0, PERIOD_BYTES)));
  }
  return encode(model);
}

/** Keeps the smallest model for each way in which operators are used. */
function pack(folder) {
  const files = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name)))
    .filter(({ length }) => length <= MAX_MODEL_BYTES)
    .sort((a, b) => b.length - a.length || a.compare(b));
  const byUses = new Map(files.map(decodeModel).map((model) => [usesIn(model).join(' '), model]));
  const models = [...byUses.keys()].sort().map((key) => [1, simplify(byUses.get(key))]);
  writeFileSync(
    new URL('onnx.br', import.meta.url),
    brotliCompressSync(encode(message(...models))),
  );
  console.log(`Kept ${models.length} of ${files.length} models.`);
}

export default function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-recordings-'));
  project.provide('recordings', folder);
  return () => {
    pack(folder);
    rmSync(folder, { recursive: true });
    // Every test fails once its model is recorded.
    process.exitCode = 0;
  };
}
