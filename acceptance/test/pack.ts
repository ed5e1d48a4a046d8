import { join } from 'node:path';
import { packRelease } from '@tensorport/tooling';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    tarballs: string[];
  }
}

export default async function pack(project: TestProject): Promise<void> {
  project.provide('tarballs', await packRelease(join(import.meta.dirname, '../..')));
}
