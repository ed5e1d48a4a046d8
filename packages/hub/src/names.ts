// Each of these names becomes part of a path in the cache, and of a URL.

import { invalidArgument } from '@tensorport/core/backend';
import { HubError } from './errors.js';

const PART = /^\w([\w.-]{0,94}\w)?$/;
const MAX_PATH_LENGTH = 1024;

/**
 * Whether the hub allows this as a repository's name. The oldest ones have no owner.
 * @public
 */
export function isRepositoryName(name: unknown): name is string {
  if (typeof name !== 'string' || /--|\.\./.test(name)) return false;
  const parts = name.split('/');
  return parts.length <= 2 && parts.every((part) => PART.test(part));
}

/** Whether a file or a revision stays below the folder that it is joined to. */
export function isInnerPath(path: unknown): path is string {
  if (typeof path !== 'string' || path.length > MAX_PATH_LENGTH) return false;
  if (/[\\\p{Control}\p{Surrogate}]/u.test(path)) return false;
  return path.split('/').every((part) => !/^[. ]*$/.test(part));
}

export function isCommit(name: unknown): name is string {
  return typeof name === 'string' && /^[\da-f]{40}$/.test(name);
}

export function checkRepository(name: unknown): void {
  if (!isRepositoryName(name)) refuse('the repository', 'owner/name', name);
}

export function checkRevision(revision: unknown): void {
  if (!isInnerPath(revision)) refuse('revision', 'a branch, a tag or a commit', revision);
}

export function checkFiles(paths: unknown): void {
  if (!Array.isArray(paths)) refuse('paths', 'an array', paths);
  for (const path of paths) {
    if (!isInnerPath(path)) refuse('the file', 'a path inside its repository', path);
  }
}

function refuse(subject: string, expected: string, got: unknown): never {
  throw new HubError('INVALID_ARGUMENT', invalidArgument(subject, expected, got).detail);
}
