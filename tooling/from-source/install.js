#!/usr/bin/env node
// A git URL gives one package, and an app needs several. So this one carries the tarballs that its
// `prepare` script has built, and leaves them in the app, whose later installs then build nothing.

import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const VENDOR = 'vendor/tensorport';

/** @returns {Record<string, string>} The specifier of each tarball's copy, by package name. */
function copyTarballs() {
  const source = join(import.meta.dirname, 'tarballs');
  const files = readdirSync(source).filter((file) => file.endsWith('.tgz'));
  for (const file of files) cpSync(join(source, file), join(VENDOR, file));
  return Object.fromEntries(
    files.map((file) => [
      file.replace(/-\d+\.\d+\.\d+.*$/, '').replace(/^tensorport-/, '@tensorport/'),
      `file:${VENDOR}/${file}`,
    ]),
  );
}

/**
 * npm takes the app's own dependencies wherever they fit, but pnpm would ask the registry for them.
 *
 * @param {Record<string, string>} tarballs
 * @returns {void}
 */
function overrideForPnpm(tarballs) {
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  manifest.pnpm = { ...manifest.pnpm, overrides: { ...manifest.pnpm?.overrides, ...tarballs } };
  writeFileSync('package.json', `${JSON.stringify(manifest, null, 2)}\n`);
}

// Without a manifest here, the package manager would install into a folder further up.
if (!existsSync('package.json')) writeFileSync('package.json', '{}\n');
const tarballs = copyTarballs();
const manager = existsSync('pnpm-lock.yaml') ? 'pnpm' : 'npm';
if (manager === 'pnpm') overrideForPnpm(tarballs);
const { status, error } = spawnSync(
  manager,
  ['add', '--ignore-scripts', ...Object.values(tarballs)],
  {
    stdio: 'inherit',
  },
);
if (error) console.error(`Cannot start ${manager}: ${error.message}`);
process.exitCode = status ?? 1;
