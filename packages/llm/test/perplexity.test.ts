import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { llamaCppTool, smolGguf, whyNoLlamaCpp } from '@tensorport/chat-kit';
import { expect, test } from 'vitest';
import { loadGenerator } from '../src/index.js';

const TEXT = fileURLToPath(new URL('../../../LICENSE', import.meta.url));
const [CHUNK, CHUNKS] = [256, 6];
const reason = await whyNoLlamaCpp();

/** As llama-perplexity has it: the second half of each chunk, given the first. */
async function perplexityOf(model) {
  await using generator = await loadGenerator(model);
  const tokens = await generator.tokenize(await readFile(TEXT, 'utf8'));
  const losses = [];
  for (let start = 0; start < CHUNK * CHUNKS; start += CHUNK) {
    let at = start;
    for await (const row of generator.logits(tokens.slice(start, start + CHUNK - 1))) {
      if (at++ < start + CHUNK / 2) continue;
      losses.push(Math.log(row.reduce((sum, logit) => sum + Math.exp(logit), 0)) - row[tokens[at]]);
    }
  }
  return Math.exp(losses.reduce((sum, loss) => sum + loss) / losses.length);
}

test.for(['q4_0', 'q4_k_m', 'q8_0'])(
  "at %s, perplexity is within 1% of llama.cpp's",

  async (type, { skip }) => {
    skip(reason !== undefined, reason);
    const model = await smolGguf(type);
    const args = ['-m', model, '-f', TEXT, '-c', `${CHUNK}`, '--chunks', `${CHUNKS}`, '-t', '1'];
    const { stderr } = await promisify(execFile)(await llamaCppTool('llama-perplexity'), args);
    const expected = Number(/Final estimate: PPL = ([\d.]+)/.exec(stderr)[1]);
    expect(Math.abs((await perplexityOf(model)) / expected - 1)).toBeLessThan(0.01);
  },
);
