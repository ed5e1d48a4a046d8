import { FORMS, inEveryForm } from '@tensorport/jax-programs';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { expect, test } from 'vitest';
import { compileModule } from '../../src/index.js';
import { client, stablehlo } from './programs.js';

/** The first run installs JAX. */
const FIRST_RUN_TIMEOUT = 600_000;

const RECURSIVE = `func.func @main() {
  call @main() : () -> ()
  return
}`;

test('recursion is refused in every form', { timeout: FIRST_RUN_TIMEOUT }, async ({ skip }) => {
  const obstacle = await whyPythonCannotRun();
  skip(obstacle !== undefined, obstacle);
  const { forms } = await inEveryForm({ forms: RECURSIVE });
  const refusal = { code: 'COMPILE_FAILED', message: expect.stringContaining('@main -> @main') };
  for (const form of FORMS) {
    await expect(client.compile(stablehlo(forms[form])), form).rejects.toMatchObject(refusal);
    await expect(compileModule(forms[form]), form).rejects.toMatchObject(refusal);
  }
});
