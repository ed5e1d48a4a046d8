// Small models that sentence-transformers has written, and what it and transformers make of some texts.

import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cachedFolder, runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { expect, onTestFinished } from 'vitest';

export const reason = await whyPythonCannotRun();
export const MINILM = 'sentence-transformers/all-MiniLM-L6-v2';

export const given = {
  query: 'How many People live in Berlin?',
  texts: [
    'Berlin has 3,520,031 registered inhabitants.',
    '',
    ' \t spaces around\r\n',
    'ΟΔΟΣ İstanbul café ﬁ 中文𠀀 😀 \0\u200b\ufffd',
    'A [SEP] inside, and a [MASK].',
    `I loathed it ${'x'.repeat(120)}`,
    Array.from({ length: 400 }, (_, at) => `Word ${at}`).join(' '),
  ],
  embedders: [MINILM, 'plain', 'prompts', 'dense', 'early'],
  rerankers: ['cross-encoder/ms-marco-MiniLM-L6-v2', 'one-label', 'cross-encoder'],
  classifiers: [
    'distilbert/distilbert-base-uncased-finetuned-sst-2-english',
    ...['one-label', 'multi-label', 'regression'],
  ],
};

const script = new URL('write_references.py', import.meta.url);
const root = reason
  ? ''
  : await cachedFolder({
      name: 'task-references',
      key: [readFileSync(script, 'utf8'), given],
      async make(target) {
        mkdirSync(target);
        writeFileSync(join(target, 'given.json'), JSON.stringify(given));
        await runPython(['exporters', 'sentences'], script, [target]);
      },
    });

export const expected = reason ? {} : JSON.parse(readFileSync(join(root, 'expected.json'), 'utf8'));

export function sourceOf(name: string): string {
  return name.includes('/') ? name : join(root, name);
}

/** A copy of a small model, with these files' texts changed. It lasts as long as the test. */
export function changed(name: string, changes: Record<string, (text: string) => string>): string {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport task-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  cpSync(sourceOf(name), folder, { recursive: true });
  for (const [file, change] of Object.entries(changes)) {
    writeFileSync(join(folder, file), change(readFileSync(join(folder, file), 'utf8')));
  }
  return folder;
}

export function expectClose(found: ArrayLike<number>[], wanted: ArrayLike<number>[]): void {
  expect(found.map(({ length }) => length)).toEqual(wanted.map(({ length }) => length));
  for (const [row, numbers] of found.entries()) {
    const differences = Array.from(numbers, (number, at) => Math.abs(number - wanted[row][at]));
    expect(Math.max(...differences), `row ${row}`).toBeLessThan(1e-4);
  }
}
