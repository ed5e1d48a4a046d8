import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { type Manifest, tarballName } from './manifest.js';

/** What goes into one tarball. */
export interface Contents {
  readonly manifest: Manifest;
  /** Where each file or folder comes from, by its path in the package. */
  readonly files: Readonly<Record<string, string>>;
  /** Files that exist in the tarball alone, by their paths there. */
  readonly texts?: Readonly<Record<string, string>>;
}

/** With one date for every file, the same contents give the same bytes, and lock files hold. */
const FILE_DATE = new Date('2000-01-01T00:00:00Z');

/** Writes a tarball into `folder`, unless it is there and nothing in it has changed. */
export async function writeTarball(
  folder: string,
  contents: Contents,
  level: number,
): Promise<string> {
  const name = tarballName(contents.manifest);
  const [tarball, record] = [join(folder, name), join(folder, '.inputs', `${name}.json`)];
  const files = listSources(contents);
  const stamps = files.map(([path, source]) => [path, stamp(source)]);
  const inputs = JSON.stringify([contents.manifest, contents.texts, level, stamps]);
  if (existsSync(tarball) && existsSync(record) && (await readFile(record, 'utf8')) === inputs) {
    return tarball;
  }
  await mkdir(dirname(record), { recursive: true });
  const stage = await mkdtemp(join(folder, '.partial-'));
  try {
    await rename(await archive(stage, contents, files, level), tarball);
    await writeFile(record, inputs);
  } finally {
    await rm(stage, { recursive: true });
  }
  return tarball;
}

type Sources = readonly (readonly [path: string, source: string])[];

function listSources({ files }: Contents): Sources {
  const expand = (path: string, source: string): Sources =>
    statSync(source).isDirectory()
      ? readdirSync(source)
          .sort()
          .flatMap((name) => expand(join(path, name), join(source, name)))
      : [[path, source]];
  return Object.entries(files).flatMap(([path, source]) => expand(path, source));
}

function stamp(path: string): string {
  const { size, mtimeMs, mode } = statSync(path);
  return `${size} ${mtimeMs} ${mode}`;
}

/** Lays the package out with links, since a runtime is too large to copy. */
async function archive(
  stage: string,
  { manifest, texts }: Contents,
  files: Sources,
  level: number,
): Promise<string> {
  for (const [path, source] of files) {
    const link = join(stage, 'package', path);
    await mkdir(dirname(link), { recursive: true });
    await symlink(source, link);
  }
  const written = Object.entries({
    'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
    ...texts,
  });
  for (const [path, text] of written) await writeFile(join(stage, 'package', path), text);
  const file = join(stage, 'package.tgz');
  await create(
    { file, cwd: stage, follow: true, portable: true, mtime: FILE_DATE, gzip: { level } },
    [...written, ...files].map(([path]) => `package/${path}`),
  );
  return file;
}
