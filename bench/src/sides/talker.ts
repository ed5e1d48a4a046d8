// One chat model on either side. Each imports only its own library, since imports count towards a start.

import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Gives the likeliest tokens after a prompt, one by one and past any end token. */
export type Talk = (prompt: string | readonly number[], count: number) => AsyncIterable<number>;

export interface Talker extends AsyncDisposable {
  readonly talk: Talk;
  /** So many more, whose replies may share steps. Each takes up to 256 tokens. */
  several(count: number): Promise<Talk[]>;
}

/** SmolLM2's vocabulary, which all the models have, ends a text with these. */
const NO_END = { 0: -Infinity, 1: -Infinity, 2: -Infinity };

export async function openOurTalker(
  model: string,
  contextLength: number,
  backend?: string,
): Promise<Talker> {
  const { loadGenerator } = await import('@tensorport/llm');
  const client = backend
    ? await (await import('@tensorport/core')).createClient(backend)
    : undefined;
  const generator = await loadGenerator(model, { contextLength, client });
  const talk: Talk = async function* (prompt, maxTokens) {
    const reply = generator.generate(prompt, { maxTokens, temperature: 0, logitBias: NO_END });
    for await (const { token } of reply) yield token;
  };
  return {
    talk,
    several: async (count) => Array(count).fill(talk),
    [Symbol.asyncDispose]: () => generator.dispose(),
  };
}

interface PeerSequence {
  clearHistory(): Promise<void>;
  evaluate(tokens: readonly number[], options: object): AsyncIterable<number>;
}

/** `folder` is the kit's, with node-llama-cpp. */
export async function openPeerTalker(
  modelPath: string,
  contextSize: number,
  folder: string,
  threads: number,
): Promise<Talker> {
  const { getLlama } = await import(pathToFileURL(join(folder, 'index.js')).href);
  const llama = await getLlama({
    gpu: false,
    build: 'never',
    maxThreads: threads,
    logLevel: 'error',
  });
  const model = await llama.loadModel({ modelPath });
  const talkOn = (sequence: PeerSequence): Talk =>
    async function* (prompt, count) {
      await sequence.clearHistory();
      const tokens = typeof prompt === 'string' ? model.tokenize(prompt) : prompt;
      let left = count;
      for await (const token of sequence.evaluate(tokens, {
        temperature: 0,
        yieldEogToken: true,
      })) {
        yield token;
        if (--left === 0) return;
      }
    };
  const open = async (sequences: number, size: number): Promise<Talk[]> => {
    const context = await model.createContext({
      contextSize: size,
      sequences,
      threads,
      batchSize: 512,
    });
    return Array.from({ length: sequences }, () => talkOn(context.getSequence()));
  };
  const [talk] = (await open(1, contextSize)) as [Talk];
  return {
    talk,
    several: (count) => open(count, 256),
    [Symbol.asyncDispose]: () => llama.dispose(),
  };
}
