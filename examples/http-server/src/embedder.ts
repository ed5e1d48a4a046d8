import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { hostTensor } from '@tensorport/core';
import { fetchModelFolder } from '@tensorport/hub';
import { loadModel, type Model } from '@tensorport/onnx';
import { RequestError } from './errors.js';

const FILES = ['tokenizer.json', 'tokenizer_config.json', 'onnx/model.onnx'];
/** The most tokens that the model has positions for. */
const MAX_TOKENS = 512;

/** MiniLM, ready for traffic. */
export interface Embedder extends AsyncDisposable {
  /** A vector of length 1. Texts that mean alike point alike. */
  embed(text: string, signal: AbortSignal): Promise<number[]>;
}

/** Loads the model. At most `queueLimit` texts may then be in progress at once. */
export async function loadEmbedder(queueLimit: number): Promise<Embedder> {
  const folder = await fetchModelFolder('Xenova/all-MiniLM-L6-v2', FILES);
  const json = async (name: string) => JSON.parse(await readFile(join(folder, name), 'utf8'));
  const tokenizer = new Tokenizer(
    await json('tokenizer.json'),
    await json('tokenizer_config.json'),
  );

  const model = await loadModel(join(folder, 'onnx/model.onnx'), { queueLimit });
  // This traces the graph and packs its weights, which the first request would otherwise wait for.
  await model.warmUp([Object.fromEntries(model.inputs.map(({ name }) => [name, [1, MAX_TOKENS]]))]);
  return {
    embed: (text, signal) => embed(model, tokenizer.encode(text).ids, signal),
    [Symbol.asyncDispose]: () => model.dispose(),
  };
}

async function embed(model: Model, ids: number[], signal: AbortSignal): Promise<number[]> {
  if (ids.length > MAX_TOKENS) {
    throw new RequestError(413, `The text has ${ids.length} tokens. Send at most ${MAX_TOKENS}.`);
  }
  const shape = [1, ids.length];
  const feeds = {
    input_ids: hostTensor('int64', shape, ids),
    attention_mask: hostTensor('int64', shape, new Int32Array(ids.length).fill(1)),
    token_type_ids: hostTensor('int64', shape, new Int32Array(ids.length)),
  };
  using outputs = await model.run(feeds, { signal });
  const states = outputs.last_hidden_state;
  if (!states) throw new Error('The model has no last_hidden_state output.');
  return meanDirection(await states.as('float32').read({ signal }), ids.length);
}

/** The mean of a matrix's rows, scaled to length 1. */
function meanDirection(matrix: Float32Array, rows: number): number[] {
  const width = matrix.length / rows;
  const sums = Array.from({ length: width }, (_, column) => {
    let sum = 0;
    for (let row = 0; row < rows; row++) sum += matrix[row * width + column] ?? 0;
    return sum;
  });
  const length = Math.hypot(...sums);
  return sums.map((sum) => sum / length);
}
