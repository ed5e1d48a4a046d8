import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { exportToOnnx, forTransformersJs, smolFolder } from '@tensorport/chat-kit';
import type { Case, Measurement } from '../case.js';
import { BenchError } from '../errors.js';
import type { ChatJob, ChatTurn } from '../fresh-process/onnx-chat.js';
import { alternate, figuresOf, LONG_TURN_ROUNDS } from '../rounds.js';
import { installLibraries, RUNTIME_VARIABLE } from '../sides/libraries.js';
import { median } from '../statistics.js';

const EXPORTERS = ['genai', 'optimum'] as const;
const CONTEXTS = [64, 2000];

type Job = Omit<ChatJob, 'runtime'>;

/** A new process's first reply, so that a pause for a trace would show. */
export const onnxChat: Case = {
  name: 'onnx-chat',
  description: 'SmolLM2-135M at 4 bits on onnxruntime-compat, also through Transformers.js',
  async *measure({ rounds, only }) {
    for (const exporter of EXPORTERS) {
      for (const library of ['', ' in Transformers.js']) {
        for (const context of CONTEXTS) {
          const name = `4-bit ONNX from ${exporter}${library}, context ${context}`;
          if (only && !only.test(name)) continue;
          const folder = await forTransformersJs(
            await exportToOnnx(await smolFolder(), exporter, 'q4'),
          );
          const libraries = library ? await installLibraries() : undefined;
          yield* compare(name, { folder, context, libraries }, Math.min(rounds, LONG_TURN_ROUNDS));
        }
      }
    }
  },
};

async function* compare(name: string, job: Job, rounds: number): AsyncIterable<Measurement> {
  const turns = await alternate(rounds, {
    ours: () => replyOn('@tensorport/onnxruntime-compat', job),
    peer: () => replyOn('onnxruntime-node', job),
  });
  const replies = new Set([...turns.ours, ...turns.peer].map(({ text }) => text));
  if (replies.size > 1)
    throw new BenchError(`${name}: the tokens differ: ${[...replies].join(' and ')}.`);
  const [summary, goal] = ['median', { of: 'ratio', atMost: 0.8 }] as const;
  yield { name: `${name}, each token`, unit: 'ms', summary, ...figuresOf(turns, 'tokenMs'), goal };
  yield { name: `${name}, memory`, unit: 'MB', summary, ...figuresOf(turns, 'residentMb'), goal };
  yield { name: `${name}, longest gap`, unit: 'ms', summary, ...figuresOf(turns, 'longestMs') };
}

async function replyOn(
  name: string,
  job: Job,
): Promise<Record<'tokenMs' | 'longestMs' | 'residentMb', number> & { text: string }> {
  const script = fileURLToPath(new URL('../fresh-process/onnx-chat.js', import.meta.url));
  const runtime = createRequire(import.meta.url).resolve(name);
  const env = { ...process.env, [RUNTIME_VARIABLE]: runtime, ORT_DISABLE_TELEMETRY: '1' };
  const args = [script, JSON.stringify({ ...job, runtime })];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env });
  const { tokens, gapsMs, residentMb }: ChatTurn = JSON.parse(stdout);
  return {
    text: tokens.join(),
    tokenMs: median(gapsMs),
    longestMs: Math.max(...gapsMs),
    residentMb,
  };
}
