import { spawn } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findModel } from '@tensorport/tasks';
import { checkAgreement } from '../agreement.js';
import type { Case, Measurement } from '../case.js';
import type { EmbedJob, EmbedTurn } from '../fresh-process/embed.js';
import { alternate, figuresOf, LONG_TURN_ROUNDS } from '../rounds.js';
import { emptyFolder } from '../scratch.js';
import { type ChildPeer, childPeer } from '../sides/child.js';
import { installLibraries, RUNTIME_VARIABLE } from '../sides/libraries.js';
import type { Outputs } from '../sides/session.js';
import { uniform } from '../statistics.js';

const TEXT_COUNT = 2000;
const [FEWEST_TOKENS, MOST_TOKENS, SPECIAL_TOKENS] = [5, 60, 2];
const EXPORT = 'Xenova/all-MiniLM-L6-v2';
const SOURCES = [
  ['ONNX', `${EXPORT}:onnx/model.onnx`],
  ['safetensors', 'sentence-transformers/all-MiniLM-L6-v2:model.safetensors'],
] as const;

type Side = ChildPeer<object, EmbedTurn>;

/** From texts to vectors, against Transformers.js on onnxruntime-node. */
export const embed: Case = {
  name: 'embed',
  description: '2,000 texts of 5 to 60 tokens, against Transformers.js at its best batch size',
  async *measure({ rounds, backend, only }) {
    const folder = join((await findModel(SOURCES[0][1])).path, '../..');
    await using scratch = await emptyFolder();
    const texts = join(scratch.path, 'texts.json');
    await writeFile(texts, JSON.stringify(await randomTexts(folder)));
    using peer = start({ source: folder, texts, libraries: await installLibraries() });
    for (const [format, source] of SOURCES.filter(([name]) => only?.test(name) ?? true)) {
      using ours = start({ source, texts, backend });
      yield* await compare(
        `2,000 texts from ${format}`,
        ours,
        peer,
        Math.min(rounds, LONG_TURN_ROUNDS),
      );
    }
  },
};

/** Each of their words is one token. */
async function randomTexts(folder: string): Promise<string[]> {
  const { model } = JSON.parse(await readFile(join(folder, 'tokenizer.json'), 'utf8'));
  const words = Object.keys(model.vocab).filter((word) => /^[a-z]+$/.test(word));
  const draw = uniform(1);
  return Array.from({ length: TEXT_COUNT }, () => {
    const length = draw(FEWEST_TOKENS, MOST_TOKENS) - SPECIAL_TOKENS;
    return Array.from({ length }, () => words[draw(0, words.length - 1)]).join(' ');
  });
}

async function compare(
  name: string,
  ours: Side,
  peer: Side,
  rounds: number,
): Promise<Measurement[]> {
  const turns = await alternate(rounds, {
    ours: () => ours.takeTurn({}),
    peer: () => peer.takeTurn({}),
  });
  const differences = turns.ours.map((turn, round) =>
    checkAgreement(name, outputsOf(turn), outputsOf(turns.peer[round] as EmbedTurn)),
  );
  const common = { unit: 'ms', peerName: 'Transformers.js' } as const;
  return [
    {
      name,
      ...common,
      summary: 'median',
      ...figuresOf(turns, 'milliseconds'),
      goal: { of: 'ratio', atMost: 0.5 },
      difference: Math.max(...differences),
      note: `The peer's best batch size is ${turns.peer[0]?.batchSize}.`,
    },
    {
      name: `${name}, stall`,
      ...common,
      summary: 'worst',
      ...figuresOf(turns, 'stallMs'),
      goal: { of: 'ours', atMost: 15 },
    },
  ];
}

function start(job: EmbedJob): Side {
  const script = fileURLToPath(new URL('../fresh-process/embed.js', import.meta.url));
  const runtime = createRequire(import.meta.url).resolve('onnxruntime-node');
  const child = spawn(process.execPath, [script, JSON.stringify(job)], {
    env: { ...process.env, [RUNTIME_VARIABLE]: runtime, ORT_DISABLE_TELEMETRY: '1' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  return childPeer(job.libraries ? 'Transformers.js' : 'The embedder', child);
}

function outputsOf({ vectors }: EmbedTurn): Outputs {
  const data = new Float32Array(new Uint8Array(Buffer.from(vectors, 'base64')).buffer);
  return { vectors: { shape: [TEXT_COUNT, data.length / TEXT_COUNT], data } };
}
