import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { afterAll } from 'vitest';
import type { Report } from '../src/command.js';
import { createProgram } from '../src/program.js';
import { Progress } from '../src/terminal/progress.js';

export const BIN = fileURLToPath(new URL('../bin/tensorport.js', import.meta.url));

/** A folder that is removed after the file's tests, as a function that gives or writes a file in it. */
export function scratch(): (name: string, contents?: string | Uint8Array) => string {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-cli-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (name, contents) => {
    if (contents !== undefined) writeFileSync(join(folder, name), contents);
    return join(folder, name);
  };
}

/** Runs a command in this process, which is much quicker than starting one. */
export async function reportOf(...args: string[]): Promise<Report> {
  const context = {
    signal: new AbortController().signal,
    progress: new Progress(process.stderr),
    stream() {},
  };
  const reports: Report[] = [];
  const program = createProgram(async (work) => void reports.push(await work(context)));
  await program.parseAsync(args, { from: 'user' });
  return reports[0] as Report;
}

export function start(...args: string[]): ChildProcessWithoutNullStreams {
  return spawn(process.execPath, [BIN, ...args]);
}

export async function endOf(child: ChildProcessWithoutNullStreams) {
  const output = child.stdout.destroyed ? '' : text(child.stdout);
  const [stdout, stderr, [code, signal]] = await Promise.all([
    output,
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { stdout, stderr, code, signal };
}

/** `scaled = x * [2, 3]` and `next = ids + 1`, for a `batch` of any size. */
export function sampleModel(): Uint8Array {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['batch', 2]);
  const ids = graph.input('ids', 'int64', ['batch']);
  graph.node('Mul', [x, hostTensor('float32', [2], [2, 3])], ['scaled']);
  graph.node('Add', [ids, hostTensor('int64', [], [1])], ['next']);
  graph.output('scaled', 'float32', ['batch', 2]);
  graph.output('next', 'int64', ['batch']);
  return graph.toModel();
}

/** A model that hands back its one input. */
export function echoModel(name = 'x', size: string | number = 'n'): Uint8Array {
  const graph = new GraphBuilder();
  graph.node('Identity', [graph.input(name, 'float32', [size])], ['y']);
  graph.output('y', 'float32', [size]);
  return graph.toModel();
}
