// Loads one library's pipeline, and answers each line of input with a timed turn of it.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { PAGE } from '../models/page.js';
import { settle } from '../rounds.js';
import { timeCalls } from '../timing.js';

/** What to load. `scratch` is a folder that has `speech.raw`, if that is needed. */
export interface PipelineJob {
  readonly kind: keyof typeof PIPELINES;
  readonly libraries: string;
  readonly scratch: string;
  /** The folder that holds OWNER/NAME, that model, and the dtype that chooses its file. */
  readonly model?: { readonly folder: string; readonly repo: string; readonly dtype: string };
}

/** A pipeline's result: what must be equal on both sides, and rows that must be close. */
export interface Findings {
  readonly text: string;
  readonly rows: readonly (readonly number[])[];
}

export interface PipelineTurn extends Findings {
  readonly milliseconds: number;
}

type Pipeline = () => Promise<Findings>;

const SENTENCES = [
  'The cat sleeps on the warm windowsill.',
  'Interest rates rose again, and the markets fell by two percent before noon.',
  'How do I reset my password?',
  'The committee will publish its report on the new railway line at the end of next month.',
];

const PIPELINES = {
  async embeddings(job: PipelineJob): Promise<Pipeline> {
    const embed = await transformersPipeline('feature-extraction', job);
    return async () => {
      const embeddings = await embed(SENTENCES, { pooling: 'mean', normalize: true });
      return { text: '', rows: embeddings.tolist() };
    };
  },

  async transcription(job: PipelineJob): Promise<Pipeline> {
    const transcribe = await transformersPipeline('automatic-speech-recognition', job);
    const bytes = await readFile(join(job.scratch, 'speech.raw'));
    const samples = new Float32Array(new Uint8Array(bytes).buffer);
    return async () => ({ text: (await transcribe(samples)).text, rows: [] });
  },

  async reading(job: PipelineJob): Promise<Pipeline> {
    const path = join(job.scratch, `page-${process.pid}.png`);
    await (await library(job, 'sharp')).default(Buffer.from(PAGE)).toFile(path);
    const ocr = await (await library(job, 'ocr')).default.create();
    return async () => {
      const lines: { text: string; box: unknown; mean: number }[] = await ocr.detect(path);
      const text = JSON.stringify(lines.map(({ text, box }) => [text, box]));
      return { text, rows: [lines.map(({ mean }) => mean)] };
    };
  },
};

function library({ libraries }: PipelineJob, name: string): ReturnType<typeof JSON.parse> {
  return import(pathToFileURL(join(libraries, `${name}.js`)).href);
}

async function transformersPipeline(
  task: string,
  job: PipelineJob,
): Promise<ReturnType<typeof library>> {
  const { env, pipeline } = await library(job, 'transformers');
  Object.assign(env, { localModelPath: job.model?.folder, allowRemoteModels: false });
  return pipeline(task, job.model?.repo, { dtype: job.model?.dtype });
}

// The answers have standard output to themselves.
console.log = console.error;
const job: PipelineJob = JSON.parse(process.argv[2] as string);
const pipeline = await PIPELINES[job.kind](job);
for await (const _ of createInterface(process.stdin)) {
  const turn: PipelineTurn = { milliseconds: await timeCalls(pipeline), ...(await pipeline()) };
  await settle();
  process.stdout.write(`${JSON.stringify(turn)}\n`);
}
