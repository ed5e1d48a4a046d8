import { access } from 'node:fs/promises';

/** The first of `paths` that exists. */
export async function firstPresent(paths: readonly string[]): Promise<string | undefined> {
  const checks = await Promise.allSettled(paths.map((path) => access(path)));
  return paths.find((_, index) => checks[index]?.status === 'fulfilled');
}
