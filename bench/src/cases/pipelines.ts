import { spawn } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fetchModelFolder } from '@tensorport/hub';
import { checkAgreement } from '../agreement.js';
import type { Case, Measurement } from '../case.js';
import { BenchError } from '../errors.js';
import type { Findings, PipelineJob, PipelineTurn } from '../fresh-process/pipeline.js';
import { speech } from '../models/speech.js';
import { alternate, figuresOf, LONG_TURN_ROUNDS } from '../rounds.js';
import { emptyFolder } from '../scratch.js';
import { type ChildPeer, childPeer } from '../sides/child.js';
import { installLibraries, RUNTIME_VARIABLE } from '../sides/libraries.js';
import type { Outputs } from '../sides/session.js';

const TOKENIZER = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];
const MINILM = 'Xenova/all-MiniLM-L6-v2';
const WHISPER_FILES = [
  'generation_config.json',
  'preprocessor_config.json',
  'onnx/encoder_model.onnx',
  'onnx/decoder_model_merged.onnx',
];

interface Entry extends Pick<PipelineJob, 'kind'> {
  readonly name: string;
  readonly model?: { readonly repo: string; readonly dtype: string; readonly files: string[] };
  readonly tolerance?: number;
}

const ENTRIES: readonly Entry[] = [
  {
    name: "Transformers.js, four sentences' embeddings",
    kind: 'embeddings',
    model: { repo: MINILM, dtype: 'fp32', files: ['onnx/model.onnx'] },
  },
  {
    name: 'Transformers.js, the same in q8',
    kind: 'embeddings',
    model: { repo: MINILM, dtype: 'q8', files: ['onnx/model_quantized.onnx'] },
    // It rounds its activations, so a last bit that differs can become a whole step.
    tolerance: 2e-2,
  },
  {
    name: 'Transformers.js, a transcription with Whisper',
    kind: 'transcription',
    model: { repo: 'Xenova/whisper-tiny.en', dtype: 'fp32', files: WHISPER_FILES },
  },
  { name: '@gutenye/ocr-node, a page of five lines', kind: 'reading' },
];

/** Libraries that run unchanged, on onnxruntime-compat and on onnxruntime-node. */
export const pipelines: Case = {
  name: 'pipelines',
  description: "libraries' whole pipelines, with onnxruntime-compat in the place of the peer",
  async *measure({ rounds, only }) {
    const libraries = await installLibraries();
    await using scratch = await emptyFolder();
    const samples = await speech();
    if (samples) await writeFile(join(scratch.path, 'speech.raw'), samples);
    for (const entry of ENTRIES.filter(({ name }) => only?.test(name) ?? true)) {
      const { kind, model } = entry;
      if (kind === 'transcription' && !samples) {
        console.error('Skipped Whisper: espeak-ng, which makes the speech, is missing.');
        continue;
      }
      const job = {
        kind,
        libraries,
        scratch: scratch.path,
        model: model && (await fetched(model)),
      };
      const turns = kind === 'embeddings' ? rounds : Math.min(rounds, LONG_TURN_ROUNDS);
      yield await compare(entry, job, turns);
    }
  },
};

async function fetched({
  files,
  ...model
}: Required<Entry>['model']): Promise<PipelineJob['model']> {
  const folder = await fetchModelFolder(model.repo, [...TOKENIZER, ...files]);
  // Transformers.js joins the two, and takes the snapshot's name for the model's.
  return { ...model, folder: dirname(folder), repo: basename(folder) };
}

async function compare(
  { name, tolerance }: Entry,
  job: PipelineJob,
  rounds: number,
): Promise<Measurement> {
  using ours = start('@tensorport/onnxruntime-compat', job);
  using peer = start('onnxruntime-node', job);
  const sides = { ours: () => ours.takeTurn({}), peer: () => peer.takeTurn({}) };
  // A first turn each, so that neither is timed while the other loads.
  await alternate(1, sides);
  const turns = await alternate(rounds, sides);
  const differences = turns.ours.map((found, round) => {
    const expected = turns.peer[round] as Findings;
    if (found.text !== expected.text) {
      throw new BenchError(`${name}: we give ${found.text}, and the peer ${expected.text}.`);
    }
    return checkAgreement(name, outputsOf(found), outputsOf(expected), tolerance);
  });
  return {
    name,
    unit: 'ms',
    summary: 'median',
    ...figuresOf(turns, 'milliseconds'),
    goal: { of: 'ratio', atMost: 0.9 },
    difference: Math.max(...differences),
  };
}

function start(runtime: string, job: PipelineJob): ChildPeer<object, PipelineTurn> {
  const script = fileURLToPath(new URL('../fresh-process/pipeline.js', import.meta.url));
  const path = createRequire(import.meta.url).resolve(runtime);
  const child = spawn(process.execPath, [script, JSON.stringify(job)], {
    env: { ...process.env, [RUNTIME_VARIABLE]: path, ORT_DISABLE_TELEMETRY: '1' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  return childPeer(`A pipeline on ${runtime}`, child);
}

function outputsOf({ rows }: Findings): Outputs {
  const data = rows.flat();
  return { rows: { shape: [data.length], data } };
}
