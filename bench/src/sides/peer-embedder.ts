import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import type { Embedder } from '@tensorport/tasks';
import ort from 'onnxruntime-node';
import { MINILM } from '../models/minilm.js';

/** MiniLM as a user of onnxruntime-node would put it behind a route: one run for each text. */
export async function openPeerEmbedder(folder: string): Promise<Omit<Embedder, 'client'>> {
  const read = async (name: string): Promise<object> =>
    JSON.parse(await readFile(join(folder, name), 'utf8'));
  const tokenizer = new Tokenizer(
    await read('tokenizer.json'),
    await read('tokenizer_config.json'),
  );
  const session = await ort.InferenceSession.create(join(folder, 'onnx/model.onnx'));
  const dispose = (): Promise<void> => session.release();
  return {
    dimensions: MINILM.width,
    maxLength: 512,
    prompts: {},
    async embed(texts) {
      const rows = texts.map((text) =>
        typeof text === 'string' ? tokenizer.encode(text).ids : text,
      );
      const vectors = await Promise.all(rows.map((ids) => embedOne(session, ids)));
      return Object.assign(vectors, {
        truncated: rows.map(() => false),
        tokenCount: rows.flat().length,
      });
    },
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}

async function embedOne(
  session: ort.InferenceSession,
  ids: readonly number[],
): Promise<Float32Array> {
  const row = (data: BigInt64Array): ort.Tensor => new ort.Tensor('int64', data, [1, ids.length]);
  const outputs = await session.run({
    input_ids: row(BigInt64Array.from(ids, BigInt)),
    attention_mask: row(new BigInt64Array(ids.length).fill(1n)),
    token_type_ids: row(new BigInt64Array(ids.length)),
  });
  const states = outputs.last_hidden_state?.data as Float32Array;
  const sum = new Float32Array(MINILM.width);
  for (let start = 0; start < states.length; start += sum.length) {
    for (let at = 0; at < sum.length; at++) (sum[at] as number) += states[start + at] as number;
  }
  const length = Math.sqrt(sum.reduce((total, value) => total + value * value, 0));
  return sum.map((value) => value / length);
}
