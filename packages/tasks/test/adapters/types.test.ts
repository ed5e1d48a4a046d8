import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';

test("the adapters' declarations fit the types of the AI SDK and of LangChain", () => {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const flags = '--noEmit --strict --skipLibCheck --module nodenext --target esnext --types node';
  const options = { cwd: import.meta.dirname, encoding: 'utf8' };
  const result = spawnSync(
    process.execPath,
    [tsc, ...flags.split(' '), '../fixtures/adapter-types.ts'],
    options,
  );
  expect(result).toMatchObject({ stdout: '', status: 0 });
});
