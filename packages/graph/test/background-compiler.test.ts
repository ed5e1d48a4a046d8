import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { BackgroundCompiler } from '../src/padding/background-compiler.js';

test('only the last 256 background compiles that failed are remembered', async () => {
  const background = new BackgroundCompiler(() => 0);
  const isTried = async (key) => {
    const compile = vi.fn().mockRejectedValue(new Error('no room'));
    background.add(`${key}`, 1, compile);
    await background.during(Promise.resolve());
    await setImmediate();
    return compile.mock.calls.length > 0;
  };
  for (let key = 0; key <= 256; key++) await isTried(key);
  expect([await isTried(1), await isTried(0)]).toEqual([false, true]);
  await background.dispose();
  expect(await isTried('late')).toBe(false);
});
