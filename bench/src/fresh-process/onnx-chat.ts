// Times each token of a process's first reply from an ONNX decoder, and prints what it found.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { InferenceSession, Tensor } from 'onnxruntime-node';
import { residentMemory } from './peak-memory.js';

export interface ChatJob {
  /** The path of the module that stands for onnxruntime-node. */
  readonly runtime: string;
  readonly folder: string;
  readonly context: number;
  /** Set to go through the Transformers.js in this folder. */
  readonly libraries?: string;
}

export interface ChatTurn {
  readonly tokens: readonly number[];
  /** From each token to the next. */
  readonly gapsMs: readonly number[];
  readonly residentMb: number;
}

const NEW_TOKENS = 48;
const PIECE_LENGTH = 64;
/** One token each, in a cycle that a model surely continues. */
const PROMPT_WORDS = ' one two three four five six seven eight';
const PROMPT_TOKENS = [582, 827, 1296, 1876, 2531, 2976, 4962, 4475];

const job: ChatJob = JSON.parse(process.argv[2] as string);
const [tokens, times]: [number[], number[]] = [[], []];
let residentMb = 0;

function note(token: number): void {
  tokens.push(token);
  times.push(performance.now());
  if (tokens.length === NEW_TOKENS) residentMb = residentMemory();
}

async function throughTransformers(libraries: string): Promise<void> {
  const { pipeline } = await import(pathToFileURL(join(libraries, 'transformers.js')).href);
  const generate = await pipeline('text-generation', job.folder, { dtype: 'fp32' });
  const put = ([row]: bigint[][]): unknown => row?.length === 1 && note(Number(row[0]));
  await generate(PROMPT_WORDS.repeat(job.context / 8), {
    max_new_tokens: NEW_TOKENS,
    streamer: { put, end() {} },
  });
}

async function throughSession(): Promise<void> {
  const ort: typeof import('onnxruntime-node') = createRequire(import.meta.url)(job.runtime);
  const session = await ort.InferenceSession.create(join(job.folder, 'onnx/model.onnx'));
  const rowOf = (length: number, valueAt: (at: number) => number): Tensor =>
    new ort.Tensor(
      BigInt64Array.from({ length }, (_, at) => BigInt(valueAt(at))),
      [1, length],
    );
  const empty = new ort.Tensor(new Float32Array(), [1, 3, 0, 64]);
  const pasts = session.inputNames.filter((name) => name.startsWith('past_key_values'));
  let outputs: InferenceSession.ReturnType = {};
  for (let start = 0; tokens.length < NEW_TOKENS; ) {
    const length = Math.max(Math.min(PIECE_LENGTH, job.context - start), 1);
    const feeds: Record<string, Tensor> = {
      input_ids: rowOf(
        length,
        (at) => tokens.at(-1) ?? (PROMPT_TOKENS[(start + at) % 8] as number),
      ),
      attention_mask: rowOf(start + length, () => 1),
      position_ids: rowOf(length, (at) => start + at),
    };
    for (const name of pasts) {
      feeds[name] = outputs[name.replace('past_key_values', 'present')] ?? empty;
    }
    outputs = await session.run(feeds);
    start += length;
    if (start >= job.context) note(likeliest(outputs.logits as Tensor));
  }
}

function likeliest({ data, dims }: Tensor): number {
  const row = (data as Float32Array).subarray(-(dims.at(-1) as number));
  let best = 0;
  for (let at = 1; at < row.length; at++)
    if ((row[at] as number) > (row[best] as number)) best = at;
  return best;
}

await (job.libraries ? throughTransformers(job.libraries) : throughSession());
const gapsMs = times.slice(1).map((time, at) => time - (times[at] as number));
console.log(JSON.stringify({ tokens, gapsMs, residentMb } satisfies ChatTurn));
