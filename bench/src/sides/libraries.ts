// Libraries that are written for onnxruntime-node. They are large, so they are installed on first use, apart
// from the workspace.

import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cachedFolder } from '@tensorport/tooling';

/** The variable with the path of the module that stands for onnxruntime-node. */
export const RUNTIME_VARIABLE = 'BENCH_ONNXRUNTIME';

const MANIFEST = {
  private: true,
  type: 'module',
  dependencies: {
    '@gutenye/ocr-node': '1.4.8',
    '@huggingface/transformers': '4.3.2',
    'onnxruntime-node': 'file:runtime',
  },
  overrides: { 'onnxruntime-node': '$onnxruntime-node', sharp: '0.34.5' },
};

const FILES = {
  'package.json': JSON.stringify(MANIFEST),
  'transformers.js': "export * from '@huggingface/transformers';",
  'ocr.js': "export { default } from '@gutenye/ocr-node';",
  'sharp.js': "export { default } from 'sharp';",
  'runtime/package.json': JSON.stringify({ name: 'onnxruntime-node', version: '1.0.0' }),
  'runtime/index.js': ['InferenceSession', 'Tensor', 'env']
    .map((name) => `exports.${name} = require(process.env.${RUNTIME_VARIABLE}).${name};`)
    .join('\n'),
};

/** A folder with a module for each library: `transformers.js`, `ocr.js` and `sharp.js`. */
export function installLibraries(): Promise<string> {
  return cachedFolder({
    name: 'bench-libraries',
    key: FILES,
    async make(target) {
      console.error('Installing the libraries');
      await mkdir(join(target, 'runtime'), { recursive: true });
      for (const [name, text] of Object.entries(FILES)) await writeFile(join(target, name), text);
      await promisify(execFile)('npm', ['install', '--ignore-scripts', '--no-audit'], {
        cwd: target,
      });
    },
  });
}
