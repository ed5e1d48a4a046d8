import { execa, type Options } from 'execa';
import { ToolingError } from './errors.js';

/** Runs a program that prints its own findings, and throws `failure` if it fails. */
export async function runTool(
  [file, ...args]: readonly [file: string, ...args: string[]],
  failure: string,
  options: Pick<Options, 'cwd' | 'env'> = {},
): Promise<void> {
  const { failed } = await execa(file, args, { ...options, stdio: 'inherit', reject: false });
  if (failed) throw new ToolingError(failure);
}
