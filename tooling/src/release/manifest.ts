import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

type Ranges = Readonly<Record<string, string>>;

/** The fields of a package.json that packing reads. The others are kept as they are. */
export interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly private?: boolean;
  readonly files?: readonly string[];
  readonly dependencies?: Ranges;
  readonly optionalDependencies?: Ranges;
  readonly peerDependencies?: Ranges;
  readonly [field: string]: unknown;
}

/** A folder of the workspace that is published. */
export interface WorkspacePackage {
  readonly directory: string;
  readonly manifest: Manifest;
  readonly isRuntime: boolean;
}

export function listPublished(root: string): WorkspacePackage[] {
  return ['packages', 'runtimes'].flatMap((group) =>
    readdirSync(join(root, group))
      .map((name) => join(root, group, name))
      .filter((directory) => existsSync(join(directory, 'package.json')))
      .map((directory) => ({
        directory,
        manifest: readManifest(directory),
        isRuntime: group === 'runtimes',
      }))
      .filter(({ manifest }) => !manifest.private),
  );
}

/** The manifest that users get: no script of any kind, and versions that any client understands. */
export function publishedManifest(source: WorkspacePackage): Manifest {
  const { manifest } = source;
  const { scripts, devDependencies, binary, ...kept } = manifest;
  const resolve = (ranges: Ranges | undefined): Ranges | undefined =>
    ranges &&
    Object.fromEntries(
      Object.entries(ranges).map(([name, range]) => [name, resolveRange(source, name, range)]),
    );
  return {
    ...kept,
    dependencies: resolve(manifest.dependencies),
    optionalDependencies: resolve(manifest.optionalDependencies),
    peerDependencies: resolve(manifest.peerDependencies),
  };
}

function resolveRange(source: WorkspacePackage, name: string, range: string): string {
  // The catalog holds exact versions, so the installed one is the one that it names.
  if (range === 'catalog:')
    return readManifest(join(source.directory, 'node_modules', name)).version;
  // The packages are released together, under one version.
  return range.replace(/^workspace:\*?(.*)/, (_, operator) => operator + source.manifest.version);
}

/** The name that `npm pack` gives. */
export function tarballName({ name, version }: Pick<Manifest, 'name' | 'version'>): string {
  return `${name.replace('@', '').replace('/', '-')}-${version}.tgz`;
}

export function readManifest(directory: string): Manifest {
  return JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
}
