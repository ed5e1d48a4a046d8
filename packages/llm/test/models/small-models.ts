// The files of the cases, and a way to their logits.

import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { nodeLlamaCpp } from '@tensorport/chat-kit';
import type { Client } from '@tensorport/core';
import { cachedFolder, runPython } from '@tensorport/tooling';
import { openNetwork } from '../../src/checkpoint/open-network.js';
import { openPagedDecoder } from '../../src/decoder/paged-decoder.js';
import { CASES, TOKENS } from './cases.js';

/** The folder that a script here fills. It is given that, and then `args`. */
export async function writtenBy(
  environment: Parameters<typeof runPython>[0],
  name: string,
  args: readonly string[],
): Promise<string> {
  const script = new URL(`${name}.py`, import.meta.url);
  return cachedFolder({
    name: `llm-${name}`,
    key: [await readFile(script, 'utf8'), args],
    make: async (target) => void (await runPython(environment, script, [target, ...args])),
  });
}

function smallModels(): Promise<string> {
  return writtenBy('exporters', 'write_models', [JSON.stringify(CASES), JSON.stringify(TOKENS)]);
}

/** With config.json as transformers has saved it, or as brief as the case has it. */
export async function folderOf(name: string, config: 'saved' | 'brief'): Promise<string> {
  return join(await smallModels(), name, config);
}

/** Its one file, or its last part. */
export async function ggufOf(name: string): Promise<string> {
  const types = Object.entries(CASES).map(([own, { gguf }]) => [own, gguf]);
  const all = await writtenBy(['exporters', 'converter'], 'convert_models', [
    join(await nodeLlamaCpp(), 'source'),
    await smallModels(),
    JSON.stringify(Object.fromEntries(types)),
  ]);
  return join(all, name, (await readdir(join(all, name))).sort().at(-1) as string);
}

export async function readFloats(path: string): Promise<Float32Array> {
  return new Float32Array(new Uint8Array(await readFile(path)).buffer);
}

/** The logits of all tokens, which go in as pieces that end at `cuts`, counted from the end. */
export async function logitsOf(
  name: string,
  source: Parameters<typeof openNetwork>[0],
  client: Client,
  cuts = [-2, -1],
): Promise<Float32Array> {
  const { contextLength = TOKENS.length } = CASES[name];
  const all = TOKENS.slice(0, contextLength);
  using network = await openNetwork(source, {});
  await using decoder = await openPagedDecoder(network, { client, contextLength });
  using sequence = decoder.open([]);
  sequence.reserve(all.length);
  const logits = new Float32Array(all.length * network.vocabularySize);
  for (const end of [...cuts, all.length]) {
    const start = sequence.length;
    const tokens = all.slice(start, end);
    const [rows] = await decoder.step([{ sequence, tokens, wanted: tokens.length }]);
    logits.set(rows, start * network.vocabularySize);
  }
  return logits;
}

/** The greatest distance from PyTorch's logits, as a share of their range. */
export async function errorOf(name: string, logits: Float32Array): Promise<number> {
  const expected = await readFloats(join(await smallModels(), name, 'logits.bin'));
  const distances = expected.map((logit, at) => Math.abs(logit - logits[at]));
  return Math.max(...distances) / (Math.max(...expected) - Math.min(...expected));
}
