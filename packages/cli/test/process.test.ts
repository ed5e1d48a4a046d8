import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, watch } from 'node:fs';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { BIN, echoModel, endOf, scratch, start } from './command-line.js';

const file = scratch();
const echo = file('echo.onnx', echoModel());
const input = file('in.json', '[1]');

/** The arguments of a run whose output has 64 MiB, and that folder, in which `out.npy` is the old one. */
function largeRun(name: string): { args: string[]; folder: string } {
  const graph = new GraphBuilder();
  const shape = hostTensor('int64', [1], [2 ** 24]);
  graph.output(graph.apply('Expand', [graph.input('x', 'float32', [1]), shape]), 'float32');
  mkdirSync(file(name));
  const model = file('large.onnx', graph.toModel());
  return {
    args: ['run', model, '-i', input, '-o', file(`${name}/out.npy`, 'old')],
    folder: file(name),
  };
}

/** Starts the command from a line of shell, in which no file may pass 512 bytes. */
function startLimited(line: string, args: readonly string[]) {
  return spawn('sh', ['-c', `ulimit -f 1; ${line}`, 'sh', process.execPath, BIN, ...args]);
}

test('prints help, with the exit codes', async () => {
  const { stdout, code } = await endOf(start('--help'));
  expect(stdout).toMatch(/doctor.*inspect.*run.*bench.*compile.*cache.*Exit codes/s);
  expect(code).toBe(0);
});

test('reads standard input, and shows no progress to a pipe', async () => {
  const child = start('run', echo, '-i', '-', '--json');
  child.stdin.end('[1.5, NaN]');
  const { stdout, ...rest } = await endOf(child);
  expect(JSON.parse(stdout)).toEqual({ y: { dtype: 'float32', shape: [2], data: [1.5, 'NaN'] } });
  expect(rest).toEqual({ stderr: '', code: 0, signal: null });
});

test.each([
  [2, 'INVALID_ARGUMENT', ['inspct']],
  [3, 'NOT_FOUND', ['run', file('absent.onnx')]],
  [5, 'BACKEND_NOT_INSTALLED', ['run', echo, '-b', 'no-such-backend']],
])('ends with %i and one line for %s', async (code, name, args) => {
  const stderr = expect.stringMatching(new RegExp(`^tensorport: ${name}: .*\n$`));
  expect(await endOf(start(...args))).toMatchObject({ code, stdout: '', stderr });
});

test('gives an error as JSON too', async () => {
  const { stderr } = await endOf(start('bench', echo, '--time', 'long', '--json'));
  expect(JSON.parse(stderr).failure.code).toBe('INVALID_ARGUMENT');
});

test('escapes names in text, in JSON and in errors', async () => {
  const name = 'é\x1b[2J\n\x9b\u202e\u2066';
  const model = file('names.onnx', echoModel(name, name));
  const [text, json, error] = await Promise.all([
    endOf(start('inspect', model)),
    endOf(start('inspect', model, '--json')),
    endOf(start('bench', model, '-b', 'pjrt')),
  ]);
  expect(text.stdout).toContain(String.raw`é\u001b[2J\u000a\u009b\u202e\u2066`);
  expect(JSON.parse(json.stdout).inputs[0]).toMatchObject({ name, shape: [name] });
  expect(error.stderr).toMatch(/^tensorport: .*\\u202e.*\n$/);
  expect(text.stdout + json.stdout + error.stderr).toMatch(/^[ -~\né]*$/);
});

test('ends quietly when the reader of its output has gone', async () => {
  const child = start('cache');
  child.stdout.destroy();
  expect(await endOf(child)).toMatchObject({ code: 141, stderr: '' });
});

test('leaves a whole file and no draft when Ctrl-C comes during a write', async () => {
  const { args, folder } = largeRun('interrupted');
  const watcher = watch(folder);
  const child = start(...args);
  const end = endOf(child);
  await once(watcher, 'change');
  watcher.close();
  child.kill('SIGINT');
  const { signal, stderr } = await end;
  // On a busy machine the command may finish first.
  expect(stderr).toBe(signal && stderr ? 'tensorport: stopped by SIGINT.\n' : '');
  expect(readdirSync(folder)).toEqual(['out.npy']);
  expect([3, 128 + 2 ** 26]).toContain(readFileSync(`${folder}/out.npy`).length);
});

test('ends by the signal, with one line, when Ctrl-C comes while it waits', async () => {
  const child = start('run', echo, '-i', '-');
  const end = endOf(child);
  // More than a pipe holds, so the command is reading by the time that this is done.
  await new Promise((resolve) => child.stdin.write(' '.repeat(4 << 20), resolve));
  child.kill('SIGINT');
  expect(await end).toMatchObject({ signal: 'SIGINT', stderr: 'tensorport: stopped by SIGINT.\n' });
});

test('keeps the old file when the disk takes no more', async () => {
  const { args, folder } = largeRun('full');
  const limited = startLimited('exec "$@"', args);
  const stderr = expect.stringMatching(
    /^tensorport: LIMIT_EXCEEDED: .*out\.npy cannot be written.*\n$/,
  );
  expect(await endOf(limited)).toMatchObject({ code: 6, stderr });
  expect(readdirSync(folder)).toEqual(['out.npy']);
  expect(readFileSync(`${folder}/out.npy`, 'utf8')).toBe('old');
});

test.each([
  ['JSON', ['run', echo, '-i', file('long.json', JSON.stringify(Array(999).fill(1))), '--json']],
  ['text', ['inspect', file('long.onnx', echoModel('x'.repeat(999)))]],
  ['help', ['run', '--help']],
])('fails when the disk takes only a part of its %s', async (_, args) => {
  const limited = startLimited(`exec "$@" > '${file('cut')}'`, args);
  const stderr = expect.stringMatching(/LIMIT_EXCEEDED.*standard output cannot be written/);
  expect(await endOf(limited)).toMatchObject({ code: 6, stderr });
});

test('appends all of its output to a file', async () => {
  const path = file('log', 'before ');
  const child = startLimited(`exec "$@" >> '${path}'`, ['cache', '--json']);
  expect(await endOf(child)).toMatchObject({ code: 0, stderr: '' });
  expect(readFileSync(path, 'utf8')).toBe('before {"enabled":false}\n');
});
