import {
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, inject } from 'vitest';

export const checkout = join(import.meta.dirname, '../..');

/** The `file:` specifier of each tarball in release/, by its package's name without the scope. */
export const tarballs: Readonly<Record<string, string>> = Object.fromEntries(
  inject('tarballs').map((path) => [
    basename(path).replace(/^(?:tensorport-)?([a-z].*?)-\d+\.\d+\.\d+.*$/, '$1'),
    `file:${path}`,
  ]),
);

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tensorport-acceptance-')));
afterAll(() => rmSync(scratch, { recursive: true }));

/** A user's environment: without what pnpm and vitest add, which leads back into the checkout. */
const environment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(NODE_PATH|NODE_ENV|INIT_CWD|VITEST.*|npm_(package|lifecycle)_.*)$/.test(name),
    ),
  ),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.startsWith(checkout))
    .join(delimiter),
  TENSORPORT_COMPILE_CACHE: join(scratch, 'compile-cache'),
  NO_COLOR: '1',
  FORCE_COLOR: undefined,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};

const IN_STORE = /^(?:@tensorport\+|(?=tensorport@))([^@]+)@/;
const IN_FOLDERS = /(?:^|\/)(?:@tensorport\/|(?=tensorport\/))([^/]+)\/package\.json$/;

function packageName(name: string): string {
  return name === 'tensorport' ? name : `@tensorport/${name}`;
}

interface Installation {
  readonly manager?: 'npm' | 'pnpm';
  /** Packages of others, with their versions. */
  readonly dependencies?: Readonly<Record<string, string>>;
  /** Such as `{ 'onnxruntime-node': tarballs['onnxruntime-compat'] }`. */
  readonly overrides?: Readonly<Record<string, string | undefined>>;
  readonly flags?: readonly string[];
}

/** An application in a folder outside the checkout, which is removed after the test file. */
export class App {
  readonly folder = mkdtempSync(join(scratch, 'app-'));

  constructor() {
    this.write('package.json', '{ "private": true, "type": "module" }');
  }

  write(name: string, contents: string | Uint8Array): void {
    writeFileSync(join(this.folder, name), contents);
  }

  /** Runs a program in the folder, and gives its `exitCode`, `stdout` and `stderr`, even if it fails. */
  run(file: string, args: readonly string[], env: Readonly<Record<string, string>> = {}) {
    const options = { cwd: this.folder, env: { ...environment, ...env }, extendEnv: false };
    return execa(file, args, { ...options, stdin: 'ignore', reject: false });
  }

  node(...args: string[]) {
    return this.run(process.execPath, args);
  }

  /** Like `run`, for a step that must succeed. */
  async prepare(...command: Parameters<App['run']>): Promise<void> {
    const { failed, message } = await this.run(...command);
    if (failed) throw new Error(message);
  }

  /** Like `prepare`, for bash with the manual's commands, which find the tarballs in `RELEASE`. */
  follow(commands: readonly string[]): Promise<void> {
    return this.prepare('bash', commands, { RELEASE: join(checkout, 'release') });
  }

  /** The packages of ours that are installed, by their names without the scope, once for each copy. */
  installed(): string[] {
    const store = join(this.folder, 'node_modules/.pnpm');
    const names = existsSync(store)
      ? readdirSync(store).map((name) => IN_STORE.exec(name)?.[1])
      : readdirSync(join(this.folder, 'node_modules'), { recursive: true, encoding: 'utf8' }).map(
          (path) => IN_FOLDERS.exec(path)?.[1],
        );
    return names.filter((name) => name !== undefined).sort();
  }

  /** The size of all that npm has installed. */
  installedBytes(): number {
    const modules = join(this.folder, 'node_modules');
    const names = readdirSync(modules, { recursive: true, encoding: 'utf8' });
    return names.reduce((total, name) => total + statSync(join(modules, name)).size, 0);
  }
}

/**
 * Makes an app that depends on `packages` of ours, such as `core`, and installs it with no scripts.
 * Overrides stand in for a registry, so those packages bring just what they would bring from one.
 */
export async function installApp(
  packages: readonly string[],
  { manager = 'npm', dependencies, overrides, flags = [] }: Installation = {},
): Promise<App> {
  const scoped = (names: readonly string[]) =>
    Object.fromEntries(names.map((name) => [packageName(name), tarballs[name]]));
  // pnpm installs an optional peer that has an override.
  const ours = scoped(Object.keys(tarballs).filter((name) => name !== 'iree-compiler'));
  const replaced = { overrides: { ...ours, ...overrides } };
  const manifest = {
    private: true,
    type: 'module',
    dependencies: { ...scoped(packages), ...dependencies },
    ...(manager === 'npm' ? replaced : { pnpm: replaced }),
  };
  const app = new App();
  app.write('package.json', JSON.stringify(manifest, null, 2));
  await app.prepare(manager, ['install', '--ignore-scripts', ...flags]);
  return app;
}
