import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { afterAll, describe, expect, test } from 'vitest';
import { type PlanDescription, useTensorRtDouble } from '../src/index.js';

const folder = mkdtempSync(join(tmpdir(), 'tensorport-double-'));
afterAll(() => rmSync(folder, { recursive: true }));

const type = { dtype: 'float32', shape: [-1] };
const range = { min: [1], max: [4] };
const arithmetic: PlanDescription = {
  operation: 'sumAndDifference',
  inputs: { a: type, b: type },
  profiles: [0, 1].map(() => ({ a: range, b: range })),
};

/** A model with one output for each operator, all of which take `a` and `b`. */
function modelOf(...operators: string[]): Uint8Array {
  const graph = new GraphBuilder();
  const inputs = ['a', 'b'].map((name) => graph.input(name, 'float32', ['size']));
  for (const [index, operator] of operators.entries()) {
    graph.node(operator, inputs, [`output${index}`]);
    graph.output(`output${index}`, 'float32');
  }
  return graph.toModel();
}

describe.each(['rtx', 'enterprise'] as const)('the double of %s', async (flavour) => {
  const double = await useTensorRtDouble({ flavour });
  const plan = double.makePlan(arithmetic);
  const program = join(folder, flavour);
  execFileSync('g++', [
    ...['-std=c++20', join(import.meta.dirname, 'scenarios.cc'), '-o', program],
    ...double.compilerFlags,
  ]);

  function run(scenario: string, bytes = plan, name = 'engine.plan') {
    writeFileSync(join(folder, name), bytes);
    const { stdout, stderr, status } = spawnSync(program, [scenario, join(folder, name)]);
    return { stdout: `${stdout}`.trim(), stderr: `${stderr}`, status };
  }

  const printed = (stdout: unknown) => ({ stdout, stderr: '', status: 0 });

  test('runs a plan, and one that it builds', () => {
    expect(run('a run')).toEqual(printed('6 2 10 4 -2 4'));
    expect(run('a run', modelOf('Sub', 'Add'), 'model.onnx')).toEqual(printed('4 -2 4 6 2 10'));
  });

  test('gives an output of unknown size to its allocator', () => {
    const nonZero = double.makePlan({ ...arithmetic, operation: 'nonZero' });
    expect(run('an allocator', nonZero)).toEqual(printed('0 2'));
  });

  test('runs two contexts at once on separate profiles', () => {
    expect(run('two profiles')).toEqual(printed('11'));
  });

  test('lets them share a profile on request', async ({ onTestFinished }) => {
    await useTensorRtDouble({ flavour, sharedProfiles: true });
    onTestFinished(async () => void (await useTensorRtDouble({ flavour })));
    expect(run('a shared profile')).toEqual(printed('11'));
  });

  const other = flavour === 'rtx' ? 'enterprise' : 'rtx';
  test.each([
    ['a plan that is cut short', plan.subarray(0, -1), /checksum/],
    ['an empty plan', new Uint8Array(), /magic tag/],
    ['a foreign plan', double.makePlan({ ...arithmetic, flavour: other }), /not compatible/],
    ['a failing run', double.makePlan({ ...arithmetic, operation: 'failing' }), /always fails/],
  ])('logs an error for %s', (_, bytes, message) => {
    expect(run('a run', bytes)).toEqual(printed(expect.stringMatching(message)));
  });

  test('refuses an operator that it does not know', () => {
    expect(run('a run', modelOf('Mul'), 'model.onnx')).toEqual(printed('Plugin not found'));
  });

  test.each([
    ['a runtime that goes first', /a runtime is destroyed before/],
    ['an engine that goes first', /an engine is destroyed before/],
    ['a context that goes under its work', /destroyed while its work is pending/],
    ['a misaligned address', /address of a is not aligned/],
    ['a missing address', /output1 has no address/],
    ['a run after a refused shape', /shape of a is not set/],
    ['another device', /CUDA context is not current/],
    ['a second stream', /work on another stream/],
    ['a shared profile', /another context is running with profile 0/],
    ['a method that it lacks', /ICudaEngine::getNbLayers is not implemented/],
    ...(flavour === 'rtx'
      ? [['a cache that goes first', /cache is destroyed before/] as const]
      : []),
  ])('ends a process for %s', (scenario, message) => {
    expect(run(scenario)).toMatchObject({ stderr: expect.stringMatching(message), status: 70 });
  });
});

test('gives its library to a child that imports the register entry', async () => {
  const double = await useTensorRtDouble({ flavour: 'rtx', version: 10600 });
  const script = 'process.stdout.write(process.env.TENSORPORT_TENSORRT)';
  const args = ['--import', double.register, '--eval', script];
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toBe(double.library);
});
