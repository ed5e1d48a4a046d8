import { cp, mkdtemp, readFile, rename, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { whyNoLlamaCpp } from '@tensorport/chat-kit';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { openNetwork } from '../../src/checkpoint/open-network.js';
import { openPagedDecoder } from '../../src/decoder/paged-decoder.js';
import { CASES } from './cases.js';
import { folderOf, ggufOf } from './small-models.js';

const [noPython, noLlamaCpp] = [await whyPythonCannotRun(), await whyNoLlamaCpp()];
const scratch = await mkdtemp(join(tmpdir(), 'refusals-'));
afterAll(() => rm(scratch, { recursive: true }));

const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`;
const CODES = ['BAD_FILE', 'UNSUPPORTED', 'LIMIT_EXCEEDED'];

const error = (code: string, words: string) => ({ code, message: expect.stringContaining(words) });

/** The code of its error, if it does not open. */
function outcomeOf(source): Promise<string> {
  return openNetwork(source, {}).then(
    (network) => network[Symbol.dispose]() ?? 'opens',
    (thrown) => thrown.code ?? thrown.stack,
  );
}

describe('a folder', () => {
  beforeAll(async () => void (noPython || (await folderOf('llama', 'brief'))));
  beforeEach(({ skip }) => void (noPython && skip(noPython)));

  async function copyOf(name: string, changes: object = {}): Promise<string> {
    const folder = await mkdtemp(join(scratch, 'model-'));
    await cp(await folderOf(name, 'brief'), folder, { recursive: true });
    const config = JSON.stringify({ ...CASES[name].config, ...changes }, null, 1);
    await writeFile(join(folder, 'config.json'), `\ufeff${config.replaceAll('\n', '\r\n')}`);
    return folder;
  }

  it('opens with a byte order mark and CRLF, and takes the context of its scaling', async () => {
    using network = await openNetwork({ folder: await copyOf('qwen2') }, {});
    expect(network).toMatchObject({ contextLength: 128, layerCount: 2, cacheDType: 'float32' });
  });

  it.each([
    ['llama', { model_type: 'mamba' }, 'UNSUPPORTED', '"mamba", but the known ones are gemma2,'],
    ['llama', { model_type: 'constructor' }, 'UNSUPPORTED', 'constructor'],
    ['llama', { model_type: undefined }, 'BAD_FILE', '"model_type" must be a string'],
    ['llama', { quantization_config: { bits: 4 } }, 'UNSUPPORTED', 'GGUF'],
    ['llama', { rope_scaling: { type: 'axial' } }, 'UNSUPPORTED', '"rope_scaling.type" is "axial"'],
    ['llama', { rope_scaling: { type: 'linear' } }, 'BAD_FILE', 'rope_scaling.factor'],
    ['llama', { rope_scaling: { type: 'linear', factor: 1e-44 } }, 'BAD_FILE', 'finite angles'],
    ['llama', { partial_rotary_factor: 0.5 }, 'UNSUPPORTED', 'partial_rotary_factor'],
    ['llama', { hidden_act: 'toString' }, 'UNSUPPORTED', 'silu'],
    ['llama', { num_hidden_layers: 1e9 }, 'LIMIT_EXCEEDED', 'the limit is 1024'],
    ['llama', { num_hidden_layers: 3 }, 'BAD_FILE', 'lacks the tensor "model.layers.2.'],
    ['llama', { num_hidden_layers: 1 }, 'UNSUPPORTED', '"model.layers.1.'],
    ['llama', { head_dim: 2e9 }, 'LIMIT_EXCEEDED', 'the limit is 4096'],
    ['llama', { num_key_value_heads: 3 }, 'BAD_FILE', 'must divide the 4 heads'],
    ['llama', { vocab_size: 97 }, 'BAD_FILE', 'is [96, 64], but its settings make it [97, 64]'],
    ['llama', { rms_norm_eps: -1 }, 'BAD_FILE', 'rms_norm_eps'],
    ['llama', { attention_bias: true }, 'BAD_FILE', 'q_proj.bias'],
    ['llama-biases', { mlp_bias: false }, 'UNSUPPORTED', '_proj.bias'],
    ['llama-3', { tie_word_embeddings: false }, 'BAD_FILE', 'lm_head.weight'],
    ['gemma3', { use_bidirectional_attention: true }, 'UNSUPPORTED', 'bidirectional'],
    ['gemma2', { layer_types: ['full_attention'] }, 'BAD_FILE', 'a list of 2'],
    ['gemma2', { layer_types: ['full_attention', 'conv'] }, 'UNSUPPORTED', 'layer_types'],
    ['gpt2', { n_embd: '64' }, 'BAD_FILE', '"n_embd" must be a whole number'],
    ['mixtral', { num_local_experts: 2e9 }, 'LIMIT_EXCEEDED', 'the limit is 1024'],
    ['mixtral', { num_experts_per_tok: 5 }, 'BAD_FILE', 'at most the 4 experts'],
  ])('of %s with %j is %s', async (name, changes, code, words) => {
    const opening = openNetwork({ folder: await copyOf(name, changes) }, {});
    await expect(opening).rejects.toMatchObject(error(code, words));
  });

  it.each(['qwen2-moe', 'gemma3', 'phi3-long', 'gpt2'])(
    'of %s opens or has a coded error, whatever one setting is',
    async (name) => {
      const folder = await copyOf(name);
      const { config } = CASES[name];
      for (const key of Object.keys(config)) {
        for (const value of [null, 0, 1, -1, 1.5, 2 ** 31 - 1, 1e300, '', [], {}, true]) {
          await writeFile(join(folder, 'config.json'), JSON.stringify({ ...config, [key]: value }));
          expect([...CODES, 'opens'], `${key}: ${value}`).toContain(await outcomeOf({ folder }));
        }
      }
    },
  );

  it.each([
    ['config.json', undefined, 'NOT_FOUND', 'Download'],
    ['config.json', '{"model_type": ', 'BAD_FILE', 'not JSON'],
    ['config.json', '[]', 'BAD_FILE', 'an object'],
    ['config.json', LFS_POINTER, 'BAD_FILE', 'git lfs pull'],
    ['model.safetensors', undefined, 'NOT_FOUND', 'Download model.safetensors'],
    ['model.safetensors', LFS_POINTER, 'BAD_FILE', 'git lfs pull'],
  ])('whose %s is %j is %s', async (name, contents, code, words) => {
    const folder = await copyOf('llama');
    await (contents ? writeFile(join(folder, name), contents) : rm(join(folder, name)));
    await expect(openNetwork({ folder }, {})).rejects.toMatchObject(error(code, words));
  });

  it("says what to do with PyTorch's pickle", async () => {
    const folder = await copyOf('llama');
    await rename(join(folder, 'model.safetensors'), join(folder, 'pytorch_model.bin'));
    const opening = openNetwork({ folder }, {});
    await expect(opening).rejects.toMatchObject(error('UNSUPPORTED', 'save_pretrained'));
  });

  it('that is cut short after it was opened is BAD_FILE', async () => {
    const folder = await copyOf('llama');
    await using client = await createClient(cpu);
    using network = await openNetwork({ folder }, {});
    await truncate(join(folder, 'model.safetensors'), 100);
    await expect(openPagedDecoder(network, { client })).rejects.toMatchObject({ code: 'BAD_FILE' });
  });

  it('is not opened after an abort', async () => {
    const signal = AbortSignal.abort(new Error('enough'));
    await expect(openNetwork({ folder: await copyOf('llama') }, { signal })).rejects.toBe(
      signal.reason,
    );
  });
});

describe('a GGUF file', () => {
  beforeAll(async () => void (noLlamaCpp || (await ggufOf('llama'))));
  beforeEach(({ skip }) => void (noLlamaCpp && skip(noLlamaCpp)));

  async function fileOf(bytes: Uint8Array): Promise<{ gguf: string }> {
    const gguf = join(await mkdtemp(join(scratch, 'model-')), 'model.gguf');
    await writeFile(gguf, bytes);
    return { gguf };
  }

  it.each([
    ['llama\x0c', 'mamba\x0c', 'UNSUPPORTED', '"mamba", but the known ones are gemma2,'],
    ['block_count', 'clamp_count', 'UNSUPPORTED', '"llama.clamp_count" is 2'],
    ['llama.block_count', 'other.block_count', 'BAD_FILE', '"llama.block_count" must be'],
    ['blk.1.ffn_up', 'blk.1.ffn_on', 'BAD_FILE', 'lacks the tensor "blk.1.ffn_up.weight"'],
    ['\0output.weight', '\0cls.ab.weight', 'UNSUPPORTED', '"cls.ab.weight"'],
  ])('with %j as %j is %s', async (before, after, code, words) => {
    const bytes = await readFile(await ggufOf('llama'));
    bytes.write(after, bytes.indexOf(before));
    const opening = openNetwork(await fileOf(bytes), {});
    await expect(opening).rejects.toMatchObject(error(code, words));
  });

  it.each([
    ['mixtral', 'llama.'],
    ['phi3-long', 'phi3.'],
  ])('of %s opens or has a coded error, whatever one number is', async (name, prefix) => {
    const whole = await readFile(await ggufOf(name));
    const keys = [...whole.toString('latin1').matchAll(new RegExp(`\0${prefix}[a-z_.]+`, 'g'))];
    expect(keys.length).toBeGreaterThan(8);
    for (const { 0: key, index } of keys) {
      for (const bits of [0, 1, 3, 2 ** 31 - 1, 2 ** 32 - 1]) {
        const bytes = Buffer.from(whole);
        bytes.writeUInt32LE(bits, index + key.length + 4);
        expect([...CODES, 'opens'], key).toContain(await outcomeOf(await fileOf(bytes)));
      }
    }
  });

  it('that is cut short, or is safetensors, is BAD_FILE', async () => {
    const whole = await readFile(await ggufOf('llama'));
    expect(await outcomeOf(await fileOf(whole.subarray(0, -100)))).toBe('BAD_FILE');
    const gguf = join(await folderOf('llama', 'saved'), 'model.safetensors');
    await expect(openNetwork({ gguf }, {})).rejects.toMatchObject(error('BAD_FILE', 'config.json'));
  });
});
