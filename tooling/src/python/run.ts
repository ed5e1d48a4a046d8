import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { ToolingError } from '../errors.js';
import { findInterpreter, type PythonCommand, preparePython } from './environment.js';
import { type EnvironmentName, environments } from './pins.js';

/** Runs a script in a pinned environment, which is installed first if need be, or in several. Gives its stdout. */
export async function runPython(
  environment: EnvironmentName | readonly EnvironmentName[],
  script: URL,
  scriptArgs: readonly string[] = [],
): Promise<string> {
  const { file, args, env } = await scriptCommand(environment, script, scriptArgs);
  const result = await execa(file, args, { env, stdin: 'ignore', reject: false });
  if (result.failed) {
    throw new ToolingError(
      `${fileURLToPath(script)} failed.\n${result.stderr || (result.shortMessage ?? '')}`,
    );
  }
  return result.stdout;
}

/** Starts a script as `runPython` does, for a caller that talks to it through stdin and stdout. */
export async function startPython(
  environment: EnvironmentName,
  script: URL,
  scriptArgs: readonly string[] = [],
): Promise<ChildProcessByStdio<Writable, Readable, null>> {
  const { file, args, env } = await scriptCommand(environment, script, scriptArgs);
  return spawn(file, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'inherit'] });
}

/** The reason for a test to skip itself, or undefined if this machine's Python will do. */
export function whyPythonCannotRun(): Promise<string | undefined> {
  return findInterpreter().then(
    () => undefined,
    (error: Error) => error.message,
  );
}

async function scriptCommand(
  names: EnvironmentName | readonly EnvironmentName[],
  script: URL,
  scriptArgs: readonly string[],
): Promise<PythonCommand> {
  const chosen = [names].flat().map((name) => [name, environments[name]]);
  const python = await preparePython(Object.fromEntries(chosen));
  return { ...python, args: [...python.args, fileURLToPath(script), ...scriptArgs] };
}
