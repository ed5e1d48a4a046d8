import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ToolingError } from '../errors.js';
import { supportedArchitecture } from '../platform.js';
import { cachedFolder, folderOf, type Recipe } from './cached-folder.js';
import { downloadCrate } from './crate.js';
import type { Sdk } from './pins.js';
import { downloadTarball } from './tarball.js';
import { unpackMembers } from './unpack.js';
import { downloadWheel } from './wheel.js';

/** Returns the folder that holds an SDK, and fetches it first if the cache lacks it. */
export async function fetchSdk(sdk: Sdk): Promise<string> {
  const architecture = supportedArchitecture();
  const archive = sdk.archives[architecture];
  if (!archive) throw new ToolingError(`${sdk.package} has no build for ${architecture}.`);
  return cachedFolder({
    ...identityOf(sdk),
    async make(target, scratch) {
      console.error(`Fetching ${sdk.package} ${sdk.version}`);
      const file = await (archive.kind === 'wheel'
        ? downloadWheel(sdk, archive, scratch)
        : { crate: downloadCrate, tarball: downloadTarball }[archive.kind](sdk, scratch));
      await checkHash(file, archive.sha256);
      await unpackMembers(file, sdk.members, target);
    },
  });
}

/** The folder that `fetchSdk` gives, whether or not it exists yet. */
export function sdkFolder(sdk: Sdk): string {
  return folderOf(identityOf(sdk));
}

function identityOf(sdk: Sdk): Pick<Recipe, 'name' | 'key'> {
  const sha256 = sdk.archives[supportedArchitecture()]?.sha256;
  return { name: `${sdk.package}-${sdk.version}`, key: [sha256, sdk.members] };
}

/** Throws unless a fetched file has its pinned SHA-256. */
export async function checkHash(file: string, expected: string): Promise<void> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  const actual = hash.digest('hex');
  if (actual !== expected) {
    throw new ToolingError(
      `${basename(file)} must have the SHA-256 ${expected}, but has ${actual}. ` +
        "Nothing was unpacked. Empty the cache of its registry's client, and check which index it uses.",
    );
  }
}
