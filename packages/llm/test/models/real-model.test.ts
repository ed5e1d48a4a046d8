import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { smolFolder, smolGguf, whyNoLlamaCpp } from '@tensorport/chat-kit';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { expect, it } from 'vitest';
import { openNetwork } from '../../src/checkpoint/open-network.js';
import { openPagedDecoder } from '../../src/decoder/paged-decoder.js';
import { writtenBy } from './small-models.js';

it.for([
  ['folder', whyPythonCannotRun, async () => ({ folder: await smolFolder() })],
  ['GGUF of float16', whyNoLlamaCpp, async () => ({ gguf: await smolGguf('f16') })],
] as const)(
  "SmolLM2's %s gives PyTorch's greedy tokens",

  async ([, whyNot, source], { skip }) => {
    const reason = await whyNot();
    if (reason) skip(reason);
    const made = await writtenBy('exporters', 'write_greedy', [await smolFolder()]);
    const [prompt, expected] = JSON.parse(await readFile(join(made, 'tokens.json'), 'utf8'));
    await using client = await createClient(cpu);
    using network = await openNetwork(await source(), {});
    await using decoder = await openPagedDecoder(network, { client, contextLength: 64 });
    using sequence = decoder.open([]);
    sequence.reserve(64);
    const chosen: number[] = [];
    while (chosen.length < expected.length) {
      const tokens = chosen.length === 0 ? prompt : chosen.slice(-1);
      const [logits] = await decoder.step([{ sequence, tokens, wanted: 1 }]);
      chosen.push(logits.indexOf(logits.reduce((a, b) => Math.max(a, b))));
    }
    expect(expected.length).toBe(40);
    expect(chosen).toEqual(expected);
  },
);
