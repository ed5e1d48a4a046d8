import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ToolingError } from '../errors.js';
import { ARCHITECTURES, type Architecture, supportedArchitecture } from '../platform.js';
import { withCommonJs } from './commonjs.js';
import { thirdPartyLicenses } from './licenses.js';
import {
  listPublished,
  type Manifest,
  publishedManifest,
  tarballName,
  type WorkspacePackage,
} from './manifest.js';
import { type Contents, writeTarball } from './tarball.js';

/** Options of `packRelease`. */
export interface PackOptions {
  /** The packages, without their scope. Default: all. */
  readonly only?: readonly string[];
  /** gzip's level. The default is the quickest, since the runtimes are large. */
  readonly level?: number;
}

/** Packs the built workspace at `root` into its `release` folder, and returns the tarballs' paths. */
export async function packRelease(root: string, options: PackOptions = {}): Promise<string[]> {
  const { only, level = 1 } = options;
  const folder = join(root, 'release');
  const published = listPublished(root);
  const tarballs: string[] = [];
  for (const source of only?.map((name) => findPackage(published, name)) ?? published) {
    const whole = await contentsOf(root, source);
    for (const contents of source.isRuntime
      ? splitRuntime(whole, folder)
      : [withCommonJs(whole, source.directory)]) {
      tarballs.push(await writeTarball(folder, contents, level));
    }
  }
  await removeOutdated(folder, published);
  return tarballs;
}

function findPackage(published: readonly WorkspacePackage[], name: string): WorkspacePackage {
  const found = published.find(({ directory }) => basename(directory) === name);
  if (found) return found;
  const names = published.map(({ directory }) => basename(directory)).join(', ');
  throw new ToolingError(`No published package is named ${name}. Choose from ${names}.`);
}

async function contentsOf(root: string, source: WorkspacePackage): Promise<Contents> {
  const { directory, manifest } = source;
  const built = manifest.files ?? [];
  const missing = built.find((path) => !existsSync(join(directory, path)));
  if (missing) {
    throw new ToolingError(`${join(directory, missing)} does not exist. Run \`pnpm build\`.`);
  }
  const notes = ['README.md', 'CHANGELOG.md'].filter((path) => existsSync(join(directory, path)));
  const own = Object.fromEntries([...built, ...notes].map((path) => [path, join(directory, path)]));
  return {
    manifest: publishedManifest(source),
    files: { ...own, LICENSE: join(root, 'LICENSE'), ...(await thirdPartyLicenses(source)) },
  };
}

/**
 * A runtime becomes a package for this platform, and a small one under its plain name that lets the
 * package manager choose. The small one names only the platforms whose tarballs are at hand, so that
 * an install from tarballs asks no registry for the others.
 */
function splitRuntime({ manifest, files }: Contents, folder: string): Contents[] {
  const here = forPlatform(manifest, supportedArchitecture());
  const available = ARCHITECTURES.map((cpu) => forPlatform(manifest, cpu)).filter(
    (platform) => platform.name === here.name || existsSync(join(folder, tarballName(platform))),
  );
  const { lib, ...notes } = files;
  const chooser = {
    ...manifest,
    files: [],
    exports: { './package.json': './package.json' },
    optionalDependencies: Object.fromEntries(available.map(({ name, version }) => [name, version])),
  };
  return [
    { manifest: here, files },
    { manifest: chooser, files: notes },
  ];
}

function forPlatform(manifest: Manifest, cpu: Architecture): Manifest {
  const name = `${manifest.name}-linux-${cpu}`;
  return { ...manifest, name, os: ['linux'], cpu: [cpu], libc: ['glibc'] };
}

async function removeOutdated(folder: string, published: WorkspacePackage[]): Promise<void> {
  const current = published
    .flatMap(({ manifest }) => [
      manifest,
      ...ARCHITECTURES.map((cpu) => forPlatform(manifest, cpu)),
    ])
    .map(tarballName);
  for (const name of await readdir(folder)) {
    if (name.endsWith('.tgz') && !current.includes(name)) await rm(join(folder, name));
  }
}
