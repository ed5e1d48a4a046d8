import { beforeAll, describe, expect, test } from 'vitest';
import { type App, installApp } from './app.js';
import { expectMainJob, MAIN_PACKAGES, minilm, WITH_IMPORT } from './main-job.js';

const WITH_COMPAT = `
  import ort from '@tensorport/onnxruntime-compat';
  const [path, ...tokens] = process.argv.slice(2);
  const row = (values) => new ort.Tensor('int64', values.map(BigInt), [1, values.length]);
  const session = await ort.InferenceSession.create(path);
  const outputs = await session.run({
    input_ids: row(tokens),
    attention_mask: row(tokens.map(() => 1)),
    token_type_ids: row(tokens.map(() => 0)),
  });
  console.log(outputs.last_hidden_state.data.join(' '));`;

const DOUBLING = `{
  format: 'stablehlo',
  source: \`func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %y = stablehlo.add %x, %x : tensor<f32>
    return %y : tensor<f32>
  }\`,
}`;

/** What a script prints, which may use `createClient`. */
async function printedBy(app: App, script: string): Promise<string> {
  app.write('script.js', `import { createClient } from '@tensorport/core';${script}`);
  const { stdout, stderr } = await app.node('script.js');
  expect(stderr).toBe('');
  return stdout;
}

describe('with cpu and onnxruntime-compat alone', () => {
  let app: App;

  beforeAll(async () => {
    app = await installApp([...MAIN_PACKAGES, 'onnxruntime-compat']);
  });

  test('the install takes at most 15 MB, with all that it depends on', () => {
    expect(app.installed()).toEqual([...MAIN_PACKAGES, 'onnxruntime-compat'].sort());
    expect(app.installedBytes()).toBeLessThanOrEqual(15e6);
  });

  test.for([
    ['loadModel', WITH_IMPORT],
    ['InferenceSession', WITH_COMPAT],
  ])('%s runs MiniLM', async ([, script], { skip }) => {
    skip(minilm instanceof Error, String(minilm));
    app.write('main.js', script);
    await expectMainJob(app, 'main.js');
  });

  test('the cuda provider says that it needs pjrt', async () => {
    const script = `
      const { InferenceSession } = await import('@tensorport/onnxruntime-compat');
      await InferenceSession.create('model.onnx', { executionProviders: ['cuda'] })
        .catch((error) => console.log(error.message));`;
    expect(await printedBy(app, script)).toMatch(
      /^BACKEND_NOT_INSTALLED: .*cuda provider runs on @tensorport\/pjrt.*Install @tensorport\/pjrt/s,
    );
  });
});

test("beside pjrt, cpu is the default, and says which backend takes pjrt's work", async () => {
  const app = await installApp(['core', 'cpu', 'pjrt']);
  const script = `
    const [client, pjrt] = [await createClient(), await createClient('pjrt')];
    const saved = await (await pjrt.compile(${DOUBLING})).serialize();
    console.log(client.backend);
    await client.compile(${DOUBLING}).catch((error) => console.log(error.message));
    await client.loadExecutable(saved).catch((error) => console.log(error.message));`;
  expect((await printedBy(app, script)).split('\n')).toEqual([
    'cpu',
    expect.stringMatching(/^UNSUPPORTED: .*createClient\('pjrt'\) or createClient\('iree'\)\.$/),
    expect.stringMatching(/^INCOMPATIBLE_ARTIFACT: .*createClient\("pjrt"\)\.$/),
  ]);
});

test('an app without cpu runs its models on pjrt', async ({ skip }) => {
  const app = await installApp(['core', 'onnx', 'pjrt']);
  expect(await printedBy(app, 'console.log((await createClient()).backend);')).toBe('pjrt');
  skip(minilm instanceof Error, String(minilm));
  app.write('main.js', WITH_IMPORT);
  await expectMainJob(app, 'main.js');
});
