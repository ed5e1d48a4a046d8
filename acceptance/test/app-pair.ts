// Each program runs twice, unchanged: on the override, and on onnxruntime-node.

import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fetchModelFolder, HubError } from '@tensorport/hub';
import { expect, type TestContext } from 'vitest';
import { App, installApp, tarballs } from './app.js';

export const SPEECH = 'We are going to the market. It is very nice today.';

const TOKENIZER = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];

type Versions = Readonly<Record<string, string>>;

/** Two apps with the same libraries and the programs of fixtures/libraries. */
export class AppPair {
  static async install(libraries: Versions, overrides: Versions = {}): Promise<AppPair> {
    const ours = await installApp([], {
      dependencies: { ...libraries, wavefile: '11.0.0' },
      overrides: { ...overrides, 'onnxruntime-node': tarballs['onnxruntime-compat'] },
    });
    cpSync(join(import.meta.dirname, 'fixtures/libraries'), ours.folder, { recursive: true });
    return new AppPair(ours, await withPeer(ours));
  }

  private constructor(
    readonly ours: App,
    readonly peer: App,
  ) {}

  /** What the program prints here, and on the peer. */
  run(...args: string[]) {
    return Promise.all([this.ours, this.peer].map((app) => this.printedBy(app, ...args)));
  }

  async printedBy(app: App, ...args: string[]) {
    const { exitCode, stdout, stderr } = await app.node(...args);
    expect(exitCode, stderr).toBe(0);
    if (app === this.ours) expect(stderr).toBe('');
    return JSON.parse(stdout.slice(stdout.lastIndexOf('\n') + 1));
  }

  /** The path of a recording of `SPEECH`. */
  async speech({ skip }: TestContext): Promise<string> {
    const path = join(this.ours.folder, 'speech.wav');
    const { failed } = await this.ours.run('espeak-ng', [
      '-v',
      'en-us',
      '-s',
      '150',
      '-w',
      path,
      SPEECH,
    ]);
    skip(failed, 'espeak-ng is not installed');
    return path;
  }
}

/** The same app with the workspace's onnxruntime-node, which spares a second large install. */
async function withPeer(app: App): Promise<App> {
  const copy = new App();
  // Node follows a symbolic link, so linked code would find the override beside its real path.
  await copy.prepare('cp', ['--archive', '--link', '--force', `${app.folder}/.`, '.']);
  const place = join(copy.folder, 'node_modules/onnxruntime-node');
  rmSync(place, { recursive: true });
  const manifest = createRequire(import.meta.url).resolve('onnxruntime-node/package.json');
  symlinkSync(dirname(manifest), place);
  return copy;
}

/** A folder that holds OWNER/NAME, as Transformers.js wants it. */
export async function modelsWith(
  repo: string,
  paths: string[],
  { skip }: TestContext,
): Promise<string> {
  try {
    const { folder } = new App();
    mkdirSync(dirname(join(folder, repo)));
    symlinkSync(await fetchModelFolder(repo, [...TOKENIZER, ...paths]), join(folder, repo));
    return folder;
  } catch (error) {
    if (error instanceof HubError) skip(error.message);
    throw error;
  }
}

export function minilmFolder(file: string, context: TestContext): Promise<string> {
  const paths = ['special_tokens_map.json', `onnx/${file}`];
  return modelsWith('Xenova/all-MiniLM-L6-v2', paths, context);
}

export function whisperFolder(context: TestContext): Promise<string> {
  const paths = [
    'generation_config.json',
    'preprocessor_config.json',
    'onnx/encoder_model.onnx',
    'onnx/decoder_model_merged.onnx',
  ];
  return modelsWith('Xenova/whisper-tiny.en', paths, context);
}

export function wordsOf(text: string): string[] | null {
  return text.toLowerCase().match(/[a-z]+/g);
}

/** For numbers, or rows of them. */
export function expectClose(actual: unknown[], expected: unknown[], limit: number): void {
  const [ours, theirs] = [actual.flat(), expected.flat()];
  expect(ours).toHaveLength(theirs.length);
  expect(ours).not.toHaveLength(0);
  const differences = ours.map((value, at) => Math.abs(Number(value) - Number(theirs[at])));
  expect(Math.max(...differences)).toBeLessThan(limit);
}
