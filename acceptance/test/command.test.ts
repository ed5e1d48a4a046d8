import { beforeAll, expect, test } from 'vitest';
import { type App, installApp } from './app.js';
import { COMMAND_PACKAGES, expectPeersResult, minilm, TOKENS } from './main-job.js';

let app: App;
const tensorport = (...args: string[]) => app.run('node_modules/.bin/tensorport', args);

beforeAll(async () => {
  app = await installApp(['cli', 'core', 'cpu']);
});

test('the command brings no backend that the app did not ask for', () => {
  expect(app.installed()).toEqual(COMMAND_PACKAGES);
});

test('doctor finds the installed backend, and says how to get another', async () => {
  const { stdout, exitCode } = await tensorport('doctor', '--json');
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).backends).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: 'cpu', usable: true }),
      expect.objectContaining({ name: 'iree', usable: false, fix: 'Install @tensorport/iree.' }),
    ]),
  );
});

test("run gives MiniLM's result", async ({ skip }) => {
  skip(minilm instanceof Error, String(minilm));
  const inputs = {
    input_ids: [TOKENS],
    attention_mask: [TOKENS.map(() => 1)],
    token_type_ids: [TOKENS.map(() => 0)],
  };
  app.write('inputs.json', JSON.stringify(inputs));
  const { stdout, stderr } = await tensorport(
    'run',
    String(minilm),
    '--input=inputs.json',
    '--json',
  );
  expect(stderr).toBe('');
  await expectPeersResult(JSON.parse(stdout).last_hidden_state.data.flat(2), TOKENS);
});
