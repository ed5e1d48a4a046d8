import { readFile, writeFile } from 'node:fs/promises';
import { Tokenizer } from '@huggingface/tokenizers';
import { createClient, hostTensor } from '@tensorport/core';
import { fetchModelFile } from '@tensorport/hub';
import tensorrt, { buildPlan } from '@tensorport/tensorrt';

const MODEL = 'Xenova/all-MiniLM-L6-v2';
const TOKENS = { min: [1, 1], opt: [1, 32], max: [1, 512] };

/** Writes MiniLM's plan to `path`, and returns its size. It needs no GPU. */
export async function writePlan(path: string, gpus: readonly string[]): Promise<number> {
  using plan = await buildPlan(await fetchModelFile(MODEL, 'onnx/model.onnx'), {
    shapes: { input_ids: TOKENS, attention_mask: TOKENS, token_type_ids: TOKENS },
    computeCapabilities: gpus,
  });
  await writeFile(path, plan.bytes);
  return plan.size;
}

/** The embedding of `text`, by the plan at `path`. It needs a GPU. */
export async function embed(path: string, text: string): Promise<number[]> {
  const source = await readFile(path);
  await using client = await createClient(tensorrt);
  using model = await client.compile({ format: 'plan', source });

  const ids = await tokenize(text);
  const rows: Record<string, number[]> = {
    input_ids: ids,
    attention_mask: ids.map(() => 1),
    token_type_ids: ids.map(() => 0),
  };
  using outputs = await model.run(
    model.inputs.map(({ name }) => hostTensor('int64', [1, ids.length], rows[name] ?? [])),
  );
  const states = (await outputs[0]?.as('float32').read()) ?? new Float32Array();
  return pool(states, states.length / ids.length);
}

async function tokenize(text: string): Promise<number[]> {
  const read = async (name: string): Promise<object> =>
    JSON.parse(await readFile(await fetchModelFile(MODEL, name), 'utf8'));
  const tokenizer = new Tokenizer(
    await read('tokenizer.json'),
    await read('tokenizer_config.json'),
  );
  return tokenizer.encode(text).ids;
}

/** The mean of the tokens' states, scaled to length 1. */
function pool(states: Float32Array, width: number): number[] {
  const sums = new Array<number>(width).fill(0);
  for (const [index, value] of states.entries()) {
    sums[index % width] = (sums[index % width] ?? 0) + value;
  }
  const length = Math.hypot(...sums);
  return sums.map((sum) => sum / length);
}
