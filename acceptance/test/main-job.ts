import { fetchModelFile } from '@tensorport/hub';
import ort from 'onnxruntime-node';
import { expect } from 'vitest';
import type { App } from './app.js';

/** What an app has after it installs the main job: a sentence through MiniLM, on the CPU. */
export const MAIN_PACKAGES = ['core', 'cpu', 'graph', 'onnx', 'weights-mmap'];
/** What it has after it installs the command. */
export const COMMAND_PACKAGES = ['cli', 'hub', 'llm', 'server', 'tasks', ...MAIN_PACKAGES].sort();
/** What it has after it installs `tensorport`. */
export const ALL_PACKAGES = ['tensorport', ...COMMAND_PACKAGES].sort();
export const TOKENS = [101, 7592, 2088, 102];

/** MiniLM's path, or why it cannot be fetched. */
export const minilm: string | Error = await fetchModelFile(
  'Xenova/all-MiniLM-L6-v2',
  'onnx/model.onnx',
).catch((error) => error);

const BODY = `
  async function main(path, ...tokens) {
    const row = (values) => hostTensor('int64', [1, values.length], values);
    const model = await loadModel(path);
    const outputs = await model.run({
      input_ids: row(tokens.map(Number)),
      attention_mask: row(tokens.map(() => 1)),
      token_type_ids: row(tokens.map(() => 0)),
    });
    console.log((await outputs.last_hidden_state.read()).join(' '));
  }
  main(...process.argv.slice(2));`;

export const WITH_IMPORT = `
  import { hostTensor } from '@tensorport/core';
  import { loadModel } from '@tensorport/onnx';${BODY}`;

export const WITH_REQUIRE = `
  const { hostTensor } = require('@tensorport/core');
  const { loadModel } = require('@tensorport/onnx');${BODY}`;

let session: Promise<ort.InferenceSession> | undefined;

async function peersStates(tokens: number[]): Promise<Float32Array> {
  session ??= ort.InferenceSession.create(String(minilm));
  const row = (values: number[]) =>
    new ort.Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length]);
  const outputs = await (await session).run({
    input_ids: row(tokens),
    attention_mask: row(tokens.map(() => 1)),
    token_type_ids: row(tokens.map(() => 0)),
  });
  return outputs.last_hidden_state.data as Float32Array;
}

/** The mean of onnxruntime-node's hidden states for `tokens`, at a length of 1. */
export async function peersEmbedding(tokens: number[]): Promise<number[]> {
  const states = await peersStates(tokens);
  const sum = new Array(states.length / tokens.length).fill(0);
  for (const [at, value] of states.entries()) sum[at % sum.length] += value;
  return sum.map((value) => value / Math.hypot(...sum));
}

/** Checks MiniLM's hidden states for `tokens` against onnxruntime-node's. */
export async function expectPeersResult(ours: number[], tokens: number[]): Promise<void> {
  const theirs = await peersStates(tokens);
  expect(ours).toHaveLength(theirs.length);
  expect(Math.max(...ours.map((x, at) => Math.abs(x - theirs[at])))).toBeLessThan(1e-4);
}

/** Runs a script that takes a model and tokens, and checks what it prints. */
export async function expectMainJob(
  app: App,
  script: string,
  { model = String(minilm), tokens = TOKENS } = {},
): Promise<void> {
  const { stdout, stderr, exitCode } = await app.node(script, model, ...tokens.map(String));
  expect({ stderr, exitCode }).toEqual({ stderr: '', exitCode: 0 });
  await expectPeersResult(stdout.split(' ').map(Number), tokens);
}
