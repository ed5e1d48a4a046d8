import { execFile, spawn } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type ChildPeer, childPeer } from './child.js';

/** Compiles a program of native/ into `folder`, and starts it. */
export async function startNativePeer<Request, Turn>(
  source: string,
  folder: string,
  { flags, args }: { readonly flags: readonly string[]; readonly args: readonly string[] },
): Promise<ChildPeer<Request, Turn>> {
  const program = join(folder, 'peer');
  const path = join(import.meta.dirname, '../../native', source);
  const command = ['-std=c++20', '-O2', '-o', program, path, ...flags, '-ldl'];
  await promisify(execFile)(process.env.CXX ?? 'c++', command);
  return childPeer(source, spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] }));
}
