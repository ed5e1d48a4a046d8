// Loads one side's embedder, and answers each line of input with a timed turn over all texts.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { settle } from '../rounds.js';
import { watchEventLoop } from '../stall.js';

export interface EmbedJob {
  /** The model, and the path of a JSON array of texts. */
  readonly source: string;
  readonly texts: string;
  /** Where Transformers.js is installed, if this is the peer. */
  readonly libraries?: string;
  readonly backend?: string;
}

export interface EmbedTurn {
  readonly milliseconds: number;
  readonly stallMs: number;
  /** All vectors as float32, in Base64. */
  readonly vectors: string;
  readonly batchSize: number;
}

const BATCH_SIZES = [1, 2, 4, 8, 16, 32, 64];
const TRIAL_TEXTS = 192;

type Embed = (texts: readonly string[]) => Promise<Float32Array[]>;

async function ours({ source, backend }: EmbedJob): Promise<Embed> {
  const { createClient } = await import('@tensorport/core');
  const { loadEmbedder } = await import('@tensorport/tasks');
  const embedder = await loadEmbedder(source, { client: await createClient(backend) });
  return (texts) => embedder.embed(texts);
}

/** One way to embed for each batch size. */
async function peer({ source, libraries = '' }: EmbedJob): Promise<Embed[]> {
  const { env, pipeline } = await import(pathToFileURL(join(libraries, 'transformers.js')).href);
  env.allowRemoteModels = false;
  const extract = await pipeline('feature-extraction', source, { dtype: 'fp32' });
  return BATCH_SIZES.map((size) => async (texts) => {
    const batches: Float32Array[] = [];
    for (let start = 0; start < texts.length; start += size) {
      const batch = texts.slice(start, start + size);
      batches.push((await extract(batch, { pooling: 'mean', normalize: true })).data);
    }
    return batches;
  });
}

async function timed(embed: Embed, texts: readonly string[]): Promise<[number, Float32Array[]]> {
  const start = performance.now();
  const rows = await embed(texts);
  return [performance.now() - start, rows];
}

/** The place of the fastest. The trial warms it up too. */
async function fastest(ways: readonly Embed[], texts: readonly string[]): Promise<number> {
  await ways[0]?.(texts);
  const times: number[] = [];
  for (const embed of ways) times.push((await timed(embed, texts))[0]);
  return times.indexOf(Math.min(...times));
}

// The answers have standard output to themselves.
console.log = console.error;
const job: EmbedJob = JSON.parse(process.argv[2] as string);
const texts: string[] = JSON.parse(await readFile(job.texts, 'utf8'));
let ways: Embed[] | undefined;
let best: number | undefined;
for await (const _ of createInterface(process.stdin)) {
  // It loads in its first turn, so that the other side is never timed meanwhile.
  ways ??= job.libraries ? await peer(job) : [await ours(job)];
  best ??= await fastest(ways, texts.slice(0, TRIAL_TEXTS));
  const embed = ways[best] as Embed;
  const { result, stallMs } = await watchEventLoop(() => timed(embed, texts));
  const [milliseconds, rows] = result;
  const bytes = rows.map((row) => Buffer.from(row.buffer, row.byteOffset, row.byteLength));
  const vectors = Buffer.concat(bytes).toString('base64');
  const turn: EmbedTurn = {
    milliseconds,
    stallMs,
    vectors,
    batchSize: BATCH_SIZES[best] as number,
  };
  await settle();
  process.stdout.write(`${JSON.stringify(turn)}\n`);
}
