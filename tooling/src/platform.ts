import { familySync, GLIBC } from 'detect-libc';
import { ToolingError } from './errors.js';

/** The processors for which SDKs are pinned, named as `process.arch` names them. */
export const ARCHITECTURES = ['x64', 'arm64'] as const;
export type Architecture = (typeof ARCHITECTURES)[number];

/** What decides whether the SDKs run on a machine. */
export interface Platform {
  readonly os: string;
  readonly arch: string;
  readonly libc: string | null;
}

/** Returns the platform's architecture, and throws if the SDKs do not run there. */
export function supportedArchitecture(
  { os, arch, libc }: Platform = { os: process.platform, arch: process.arch, libc: familySync() },
): Architecture {
  if (os === 'linux' && libc === GLIBC && (arch === 'x64' || arch === 'arm64')) {
    return arch;
  }
  const actual = libc ? `${os}-${arch} with ${libc}` : `${os}-${arch}`;
  throw new ToolingError(
    `tensorport builds on linux-x64 and linux-arm64 with glibc, but this machine is ${actual}. ` +
      'Build in a Debian or Ubuntu container or virtual machine.',
  );
}
