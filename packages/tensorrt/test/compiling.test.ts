import { spawnSync } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createClient } from '@tensorport/core';
import { fetchModelFile } from '@tensorport/hub';
import { GraphBuilder } from '@tensorport/onnx-builder';
import pjrt from '@tensorport/pjrt';
import { fetchSdk, sdks } from '@tensorport/tooling';
import { afterAll, describe, expect, test, vi } from 'vitest';
import type { BuildProgress, LogEntry } from '../src/api.js';
import { buildPlan } from '../src/compile/index.js';
import { openModel } from '../src/compile/model.js';
import { settingsOf } from '../src/compile/settings.js';
import { openLibrary } from '../src/library.js';
import { matrix, oneLayer } from './one-layer.js';
import { planOf, refusal, skipWithoutRtx } from './real-library.js';

skipWithoutRtx();

const folder = await mkdtemp(join(tmpdir(), 'tensorport-plans-'));
afterAll(() => rm(folder, { recursive: true }));

const MINILM = await fetchModelFile('Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx');
const TOKENS = { min: [1, 1], opt: [1, 16], max: [8, 128] };
const MINILM_SHAPES = { input_ids: TOKENS, attention_mask: TOKENS, token_type_ids: TOKENS };
const rows = (min: number, opt: number, max: number) => ({
  x: { min: [min, 8], opt: [opt, 8], max: [max, 8] },
});

/** Runs a fixture on the built package. */
function runFixture(name: string, ...args: string[]) {
  const script = join(import.meta.dirname, 'fixtures', name);
  return spawnSync(process.execPath, ['--expose-gc', script, ...args], { encoding: 'utf8' });
}

describe('a plan', () => {
  test('holds its weights, and is the same from bytes, a path and a URL', async () => {
    const path = join(folder, 'layer.onnx');
    await writeFile(path, oneLayer());
    const plan = await planOf(oneLayer());
    // TensorRT may store the weights in another order.
    const isStored = (weight: number) => plan.includes(Buffer.from(Float32Array.of(weight).buffer));
    expect(matrix(8).data.every(isStored)).toBe(true);
    expect(await planOf(path)).toEqual(plan);
    expect(await planOf(pathToFileURL(path))).toEqual(plan);
  });

  test('depends on its profiles and its targets', async () => {
    const shapes = rows(1, 2, 4);
    const variants = [
      { shapes },
      { shapes: [shapes, rows(5, 8, 64)] },
      { shapes, computeCapabilities: ['8.9'], optimizationLevel: 0 },
    ];
    const plans = await Promise.all(variants.map((options) => planOf(oneLayer('rows'), options)));
    expect(new Set(plans.map((plan) => plan.toString('hex'))).size).toBe(variants.length);
  });

  test('keeps to its workspace limit, and gives the first real error', async () => {
    const options = { shapes: rows(1, 2, 4), computeCapabilities: ['8.9'] };
    await planOf(oneLayer('rows'), { ...options, workspaceBytes: 2 ** 30 });
    const building = buildPlan(oneLayer('rows'), { ...options, workspaceBytes: 2 ** 20 });
    await expect(building).rejects.toMatchObject(refusal('COMPILE_FAILED', /workspace limit/));
  });

  test('of MiniLM reports progress and a log, to callbacks that throw', async () => {
    const progress: BuildProgress[] = [];
    const log: LogEntry[] = [];
    using plan = await buildPlan(MINILM, {
      shapes: MINILM_SHAPES,
      onProgress(event) {
        progress.push(event);
        throw new Error('ignored');
      },
      onLog: (entry) => Promise.reject(log.push(entry)),
    });
    // The model has 22.6 million float32 weights.
    expect(plan.size).toBeGreaterThan(22e6 * 4);
    expect(plan.bytes.length).toBe(plan.size);
    expect(progress[0]?.completed).toBe(0);
    const last = new Map(progress.map((event) => [event.phase, event]));
    for (const { completed, total } of last.values()) expect(completed).toBe(total);
    expect(log).toContainEqual({ severity: 'info', message: expect.any(String) });
  });

  test('is not built once its signal aborts, and the next one is', async () => {
    const controller = new AbortController();
    const onProgress = vi.fn(() => controller.abort(new Error('enough')));
    const options = { shapes: MINILM_SHAPES, onProgress, signal: controller.signal };
    await expect(buildPlan(MINILM, options)).rejects.toThrow('enough');
    await expect(buildPlan(MINILM, options)).rejects.toThrow('enough');
    await planOf(oneLayer());
    expect(onProgress).toHaveBeenCalledOnce();
  });

  test('stops being built in TensorRT when its watch is released', async () => {
    const { addon, handle, path } = await openLibrary();
    const watch = addon.createWatch();
    using model = await openModel(addon, MINILM, undefined, undefined);
    const building = addon.buildPlan(handle, watch, model.handle, {
      ...settingsOf({ shapes: MINILM_SHAPES }),
      parserPath: join(path, '../libtensorrt_onnxparser_rtx.so.1'),
      external: undefined,
    });
    while (!addon.takeBuildEvents(watch).some((event) => 'phase' in event)) await setImmediate();
    addon.release(watch);
    await expect(building).rejects.toThrow(/cannot make a plan/);
  });

  test.for(['exit', 'terminate'])('in the making lets its process %s cleanly', (ending) => {
    const result = runFixture('end-mid-build.mjs', ending, MINILM, JSON.stringify(MINILM_SHAPES));
    expect(result).toMatchObject({ status: 7, stdout: '', stderr: '' });
  });
});

describe('a host buffer', () => {
  test('has one view, which outlasts dispose', async () => {
    const plan = await buildPlan(oneLayer());
    const { bytes } = plan;
    expect(plan.bytes).toBe(bytes);
    plan.dispose();
    plan.dispose();
    expect(bytes.length).toBe(plan.size);
    expect(() => plan.bytes).toThrow(/DISPOSED/);
  });

  test('is written whole, whenever it is disposed during the write', async () => {
    const model = oneLayer(1, matrix(1024));
    const expected = await planOf(model);
    const path = join(folder, 'written.plan');
    for (const turns of [0, 2, 8]) {
      const plan = await buildPlan(model);
      const writing = writeFile(path, plan.bytes);
      for (let turn = 0; turn < turns; turn++) await setImmediate();
      plan.dispose();
      await writing;
      expect(expected.equals(await readFile(path))).toBe(true);
    }
  });

  test('is lent to a client, whose tensor outlives it', async () => {
    await using client = await createClient(pjrt);
    const plan = await buildPlan(oneLayer());
    // The client borrows only aligned memory, and one of these offsets is.
    const borrowings = Array.from({ length: 64 }, async (_, offset) => {
      const part = plan.bytes.subarray(offset, offset + 128);
      const copy = part.slice();
      const host = { dtype: 'uint8', shape: [part.length], data: part } as const;
      return { copy, tensor: await client.tensor(host, { copy: 'never' }) };
    });
    const { copy, tensor } = await Promise.any(borrowings);
    const whole = { dtype: 'uint8', shape: [plan.size], data: plan.bytes } as const;
    plan.dispose();
    expect(await tensor.read()).toEqual(copy);
    const late = await client.tensor(whole, { copy: 'if-needed' });
    expect(Buffer.compare(await late.read(), whole.data)).toBe(0);
  });

  test('keeps memory flat over 50 rounds, and its view outlives it', async () => {
    const path = join(folder, 'wide.onnx');
    await writeFile(path, oneLayer(1, matrix(1024)));
    const { stdout, stderr } = runFixture('build-rounds.mjs', path);
    expect(stderr).toBe('');
    const { size, disposed, collected, isViewIntact } = JSON.parse(stdout);
    expect(size).toBeGreaterThan(4e6);
    expect(disposed).toBeLessThan(10 * size);
    expect(collected).toBeLessThan(10 * size);
    expect(isViewIntact).toBe(true);
  });
});

describe('bad input', () => {
  test.for(['Frobnicate', 'com.example.Frobnicate', 'NonZero'])('names %s', async (operator) => {
    const graph = new GraphBuilder();
    graph.node(operator, [graph.input('x', 'float32', [4])], ['y']);
    graph.output('y', 'int64');
    const message = new RegExp(`${operator.split('.').at(-1)}.* node "y_node"`);
    await expect(buildPlan(graph.toModel())).rejects.toMatchObject(refusal('UNSUPPORTED', message));
  });

  test.for([
    ['text', Buffer.from('{"not": "a model"}'), 'BAD_FILE', /not a valid ONNX model/],
    ['no bytes', new Uint8Array(0), 'BAD_FILE', /no graph/],
    ['half a model', oneLayer().subarray(0, 99), 'BAD_FILE', /cut short/],
    ['a folder', folder, 'BAD_FILE', /cannot be read/],
    ['a missing file', join(folder, 'none.onnx'), 'NOT_FOUND', /none\.onnx/],
    ['a number', 7 as never, 'INVALID_ARGUMENT', /a path, a file URL or bytes/],
  ] as const)('refuses %s as a model', async ([, model, code, message]) => {
    await expect(buildPlan(model)).rejects.toMatchObject(refusal(code, message));
  });

  test.for([
    [{}, /input "x" has the dynamic shape \[\?, 8\], but has no range/],
    [{ shapes: rows(4, 2, 1) }, /input "x" must have min <= opt <= max/],
    [{ shapes: { x: { min: [1, 8] } } }, /the opt of input "x"/],
    [{ shapes: { x: { min: [1], opt: [1], max: [1] } } }, /input "x" has the shape \[\?, 8\]/],
    [{ shapes: { z: rows(1, 1, 1).x } }, /"z", but the model's inputs are "x"/],
    [{ optimizationLevel: 6 }, /optimizationLevel/],
    [{ workspaceBytes: -1 }, /workspaceBytes/],
    [{ computeCapabilities: [89] }, /such as '8.9'/],
    [{ allowTf32: 1 }, /allowTf32 must be a boolean/],
    [{ onLog: true }, /onLog must be a function/],
    [{ shape: {} }, /"shape" is not an option/],
  ] as const)('refuses the options %j', async ([options, message]) => {
    const building = buildPlan(oneLayer('rows'), options as never);
    await expect(building).rejects.toMatchObject(refusal('INVALID_ARGUMENT', message));
  });

  test('names the GPUs that TensorRT-RTX builds for', async () => {
    const building = buildPlan(oneLayer(), { computeCapabilities: ['9.0'] });
    await expect(building).rejects.toMatchObject(refusal('UNSUPPORTED', /8\.9, .*not for 9\.0/));
  });
});

describe('the library', () => {
  test('is found in the checkout', async () => {
    const version = sdks['tensorrt-rtx'].version;
    expect(await openLibrary()).toMatchObject({ flavour: 'rtx', version, canBuild: true });
  });

  test('when missing, gives the places tried and how to install it', async () => {
    vi.stubEnv('TENSORPORT_TENSORRT', folder);
    const expected = refusal('RUNTIME_NOT_FOUND', new RegExp(`Tried ${folder}\\..*pip install`));
    await expect(buildPlan(oneLayer())).rejects.toMatchObject(expected);
  });

  test('of another version is refused before any other call', async () => {
    const library = join(folder, 'libtensorrt_rtx.so.0');
    const input = `int getInferLibVersion(void) { return 10600; }
      void getInferLibBuildVersion(void) { __builtin_trap(); }
      void createInferBuilder_INTERNAL(void) { __builtin_trap(); }`;
    spawnSync('gcc', ['-shared', '-fPIC', '-xc', '-', '-o', library], { input });
    const expected = refusal('RUNTIME_NOT_FOUND', /version 1\.6, .* built for 1\.7/);
    await expect(buildPlan(oneLayer(), { library })).rejects.toMatchObject(expected);
  });

  test('says so if it is the lean one, which cannot build', async () => {
    const library = join(await fetchSdk(sdks['tensorrt-lean']), 'tensorrt_lean_libs');
    const version = sdks['tensorrt-lean'].version;
    expect(await openLibrary({ library })).toMatchObject({ flavour: 'enterprise', version });
    const expected = refusal('UNSUPPORTED', /lean runtime/);
    await expect(buildPlan(oneLayer(), { library })).rejects.toMatchObject(expected);
  });
});
