import { describe, test } from 'vitest';
import type { Backend, Client, ClientOptions } from '../api.js';
import { invalidArgument } from '../errors.js';
import { abort } from './checks/abort.js';
import { argumentChecks } from './checks/arguments.js';
import { arrays } from './checks/arrays.js';
import { cache } from './checks/cache.js';
import { constants } from './checks/constants.js';
import { copies } from './checks/copies.js';
import { disposal } from './checks/disposal.js';
import { donation } from './checks/donation.js';
import { dtypeChecks } from './checks/dtypes.js';
import { eventLoop } from './checks/event-loop.js';
import { exit } from './checks/exit.js';
import { garbage } from './checks/garbage.js';
import { installation } from './checks/installation.js';
import { memory } from './checks/memory.js';
import { misuse } from './checks/misuse.js';
import { oddities } from './checks/oddities.js';
import { outOfMemory } from './checks/out-of-memory.js';
import { runs } from './checks/runs.js';
import { saved } from './checks/saved.js';
import { transfers } from './checks/transfers.js';
import { workers } from './checks/workers.js';
import { PATIENCE_MILLISECONDS, SANITIZER } from './effort.js';
import { type Checks, type ConformanceOptions, Subject } from './subject.js';

const GROUPS: Readonly<Record<string, Checks>> = {
  ...dtypeChecks,
  arrays,
  copies,
  transfers,
  arguments: argumentChecks,
  oddities,
  runs,
  donation,
  constants,
  disposal,
  garbage,
  abort,
  misuse,
  eventLoop,
  saved,
  cache,
  exit,
  workers,
  memory,
  outOfMemory,
  installation,
};

/** Longer than a scenario's, so that a process that hangs is reported as that. */
const TIMEOUT_MILLISECONDS = 1.2 * PATIENCE_MILLISECONDS;

const SANITIZER_SKIPS: Readonly<Record<string, string>> = {
  memory: 'a sanitizer holds on to freed memory',
  eventLoop: 'a sanitizer slows each step of paced work',
};

/**
 * Declares the conformance suite for `backend`. Call it at the top of a vitest file.
 *
 * @example
 * ```ts
 * describeBackend(backend, {
 *   module: new URL('../dist/index.js', import.meta.url),
 *   skip: { complex128: 'the device has no doubles' },
 * });
 * ```
 * @public
 */
export function describeBackend<C extends Client, O extends ClientOptions>(
  backend: Backend<C, O>,
  options: ConformanceOptions<O> = {},
): void {
  const skip = { ...(SANITIZER && SANITIZER_SKIPS), ...options.skip };
  checkSkips(skip);
  // The checks set the cache's variable and watch the event loop, so they cannot overlap.
  describe(`${backend.name} conforms`, { concurrent: false }, () => {
    for (const [group, checks] of Object.entries(GROUPS)) {
      for (const [name, check] of Object.entries(checks)) {
        test(`${group}.${name}`, { timeout: TIMEOUT_MILLISECONDS }, async (context) => {
          const reason = skip[`${group}.${name}`] ?? skip[group];
          if (reason) context.skip(reason);
          const subject = new Subject(backend, options, context.skip);
          context.onTestFinished(() => subject.close(), TIMEOUT_MILLISECONDS);
          await check(subject, await subject.connect());
        });
      }
    }
  });
}

function checkSkips(skip: Readonly<Record<string, string>>): void {
  for (const [key, reason] of Object.entries(skip)) {
    const [group = ''] = key.split('.');
    const checks = Object.hasOwn(GROUPS, group) ? GROUPS[group] : undefined;
    const known = checks
      ? [group, ...Object.keys(checks).map((name) => `${group}.${name}`)]
      : Object.keys(GROUPS);
    if (!known.includes(key)) {
      throw invalidArgument('a key of skip', `one of ${known.join(', ')}`, key);
    }
    if (typeof reason !== 'string' || reason.trim() === '') {
      throw invalidArgument(`skip['${key}']`, 'the reason for skipping it', reason);
    }
  }
}
