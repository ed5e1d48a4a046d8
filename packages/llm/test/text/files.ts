// Small tokenizers' files, sound or not.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

type Field = string | boolean | number | readonly string[] | Int32Array | Float32Array;

const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number): Buffer => Buffer.concat([u32(value), u32(0)]);
const text = (value: string): Buffer =>
  Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

function field(value: Field): Buffer[] {
  if (typeof value === 'string') return [u32(8), text(value)];
  if (typeof value === 'boolean') return [u32(7), Buffer.of(Number(value))];
  if (typeof value === 'number') return [u32(4), u32(value)];
  if (!('buffer' in value)) return [u32(9), u32(8), u64(value.length), ...value.map(text)];
  return [
    u32(9),
    u32(value instanceof Int32Array ? 5 : 6),
    u64(value.length),
    Buffer.from(value.buffer),
  ];
}

/** A new folder, which lasts as long as the test. An object is written as JSON. */
export function folderOf(files: Record<string, unknown>): string {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport text-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}

/** A GGUF with no tensors. A key without a dot is one of `tokenizer.ggml`. */
export function ggufOf(keys: Record<string, Field | undefined>): string {
  const pairs = Object.entries({ 'general.architecture': 'llama', ...keys }).flatMap(
    ([key, value]) =>
      value === undefined
        ? []
        : [[text(key.includes('.') ? key : `tokenizer.ggml.${key}`), ...field(value)]],
  );
  const header = Buffer.concat([
    Buffer.from('GGUF'),
    u32(3),
    u64(0),
    u64(pairs.length),
    ...pairs.flat(),
  ]);
  return join(
    folderOf({ 'a.gguf': Buffer.concat([header, Buffer.alloc(-header.length & 31)]) }),
    'a.gguf',
  );
}

const unprintable = (byte: number): boolean => /[\p{C}\p{Z}]/u.test(String.fromCharCode(byte));
const BYTES = Array.from({ length: 256 }, (_, byte) => byte);

/** GPT-2's character for each byte. */
export const LETTERS: string[] = BYTES.map((byte) =>
  String.fromCharCode(unprintable(byte) ? 256 + BYTES.filter(unprintable).indexOf(byte) : byte),
);

/** Each byte is the token of its number. Then come `<s>` and `</s>`, which are special, and `<think>`. */
export const BYTE_KEYS: Record<string, Field> = {
  model: 'gpt2',
  pre: 'gpt-2',
  tokens: [...LETTERS, '<s>', '</s>', '<think>'],
  token_type: Int32Array.of(...BYTES.map(() => 1), 3, 3, 4),
  merges: [],
  bos_token_id: 256,
  eos_token_id: 257,
};
