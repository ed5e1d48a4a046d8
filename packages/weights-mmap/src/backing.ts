import { TensorportError } from '@tensorport/core';
import { type Backing, messageOf } from '@tensorport/core/backend';
import { openAddon, type WatchHandle } from './addon.js';

/** The file behind a mapping. It keeps neither, so views and tensors may hold it for good. */
export class FileBacking implements Backing {
  constructor(
    readonly path: string,
    readonly watch: WatchHandle,
  ) {}

  get hasChanged(): boolean {
    return openAddon().hasChanged(this.watch);
  }

  check(): void {
    if (this.hasChanged) throw changedFile(this.path);
  }
}

export function changedFile(path: string): TensorportError {
  return new TensorportError('BAD_FILE', `${path} was changed or cut short after it was opened.`, {
    fix: 'Open it again, once it is whole.',
  });
}

/** The addon gives the system's reason, and leaves naming the file to this. */
export function cannotOpen(path: string, cause: unknown): TensorportError {
  const { code, fix } = cause instanceof TensorportError ? cause : { code: 'INTERNAL' as const };
  return new TensorportError(code, `${path} cannot be opened: ${messageOf(cause)}.`, { fix });
}
