import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileError, quote } from '@tensorport/core/backend';
import { Profile } from '@tensorport/onnx/tools';

/** What `enableProfiling` records, and the file that it goes to. */
export class ProfileFile {
  readonly profile: Profile;
  readonly #path: string;

  /** It takes its name at once, so a prefix that cannot be written fails before any run. */
  constructor(prefix: string) {
    this.#path = claim(prefix);
    this.profile = new Profile();
  }

  /** It blocks, since programs read the file as soon as `endProfiling` returns. */
  end(): void {
    this.profile[Symbol.dispose]();
    try {
      writeFileSync(this.#path, this.profile.trace());
    } catch (cause) {
      throw unwritable(this.#path, cause);
    }
  }
}

/** Named as onnxruntime names it. Sessions that start in one millisecond each get their own. */
function claim(prefix: string): string {
  const localTime = Date.now() - new Date().getTimezoneOffset() * 60_000;
  for (let time = localTime; ; time++) {
    const stamp = new Date(time).toISOString().replace(/[T.]/g, '_').replaceAll(':', '-');
    const path = resolve(`${prefix}_${stamp.slice(0, -1)}.json`);
    try {
      writeFileSync(path, '[]', { flag: 'wx' });
      return path;
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== 'EEXIST') throw unwritable(path, cause);
    }
  }
}

function unwritable(path: string, cause: unknown): unknown {
  return fileError(`the profile ${quote(path)} cannot be written`, cause);
}
