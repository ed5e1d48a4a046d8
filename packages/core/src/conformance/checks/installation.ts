import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { playQuietly } from '../child-process.js';
import type { Checks } from '../subject.js';

function packageRootOf(module: string): URL {
  let folder = new URL('.', module);
  while (!existsSync(new URL('package.json', folder)) && folder.pathname !== '/') {
    folder = new URL('..', folder);
  }
  return folder;
}

export const installation: Checks = {
  async hasNoInstallScript(subject) {
    const root = packageRootOf(subject.module);
    const { scripts = {} } = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'));
    expect(Object.keys(scripts).filter((name) => /^(pre|post)?install$/.test(name))).toEqual([]);
    expect(existsSync(new URL('binding.gyp', root)), 'npm builds a binding.gyp').toBe(false);
  },

  async printsNothing(subject) {
    playQuietly(subject, 'provokeOutput');
  },
};
