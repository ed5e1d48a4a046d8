import { whyNoLlamaCpp } from '@tensorport/chat-kit';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { CASES } from './cases.js';
import { errorOf, folderOf, ggufOf, logitsOf } from './small-models.js';

const [noPython, noLlamaCpp] = [await whyPythonCannotRun(), await whyNoLlamaCpp()];
const client = await createClient(cpu);
afterAll(() => client.dispose());

describe('a folder that transformers wrote', () => {
  beforeAll(async () => void (noPython || (await folderOf('llama', 'saved'))));

  it.for(Object.keys(CASES))("gives PyTorch's logits for %s", async (name, { skip }) => {
    if (noPython) skip(noPython);
    const logits = await logitsOf(name, { folder: await folderOf(name, 'saved') }, client);
    expect(await errorOf(name, logits)).toBeLessThan(1e-4);
    const brief = { folder: await folderOf(name, 'brief') };
    // Neither the spelling of its settings nor the cuts change a bit.
    expect(await logitsOf(name, brief, client, [1, 4, 33])).toEqual(logits);
  });

  it.for([
    ['pjrt', 'llama-3'],
    ['pjrt', 'gemma2'],
    ['pjrt', 'qwen3-moe'],
    ['iree', 'phi3-long'],
  ])("gives PyTorch's logits on %s for %s", async ([backend, name], { skip }) => {
    if (noPython) skip(noPython);
    await using other = await createClient((await import(`@tensorport/${backend}`)).default);
    const logits = await logitsOf(name, { folder: await folderOf(name, 'saved') }, other, []);
    expect(await errorOf(name, logits)).toBeLessThan(1e-4);
  });
});

describe("a file that llama.cpp's converter wrote", () => {
  beforeAll(async () => void (noLlamaCpp || (await ggufOf('llama'))));

  const names = Object.keys(CASES).filter((name) => CASES[name].gguf && name !== 'mixtral-blocks');
  it.for(names)("gives PyTorch's logits for %s", async (name, { skip }) => {
    if (noLlamaCpp) skip(noLlamaCpp);
    const logits = await logitsOf(name, { gguf: await ggufOf(name) }, client);
    expect(await errorOf(name, logits)).toBeLessThan(1e-4);
  });

  it('comes as close to them as its 8 bits allow, with experts in blocks', async ({ skip }) => {
    if (noLlamaCpp) skip(noLlamaCpp);
    const logits = await logitsOf(
      'mixtral-blocks',
      { gguf: await ggufOf('mixtral-blocks') },
      client,
    );
    // llama.cpp's own logits of this file are 0.029 away.
    expect(await errorOf('mixtral-blocks', logits)).toBeLessThan(0.04);
  });
});
