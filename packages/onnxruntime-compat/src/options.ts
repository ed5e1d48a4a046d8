// Options without effect are checked too, so that a mistake fails here as it does in onnxruntime-node.

import { isSize } from '@tensorport/core/backend';
import type { InferenceSession } from 'onnxruntime-common';
import { wrongValue } from './errors.js';

type SessionOptions = InferenceSession.SessionOptions;
type Rule = readonly [expected: string, accepts: (value: unknown) => boolean, rangeOf?: 'number'];
type Rules<Options> = { readonly [Name in keyof Options]?: Rule };

const BOOLEAN: Rule = ['a boolean', (value) => typeof value === 'boolean'];
const STRING: Rule = ['a string', (value) => typeof value === 'string'];
const COUNT: Rule = ['an integer from 0 up', isSize, 'number'];
const OBJECT: Rule = ['an object', isObject];
const SEVERITY: Rule = ['an integer from 0 to 4', (value) => isSize(value) && value <= 4, 'number'];

/** A pool has no more. */
const MOST_THREADS = 1024;

const SESSION_RULES: Rules<SessionOptions> = {
  intraOpNumThreads: COUNT,
  interOpNumThreads: COUNT,
  externalData: ['an array', (value) => value === null || Array.isArray(value)],
  executionMode: oneOf('sequential', 'parallel'),
  graphOptimizationLevel: oneOf('disabled', 'basic', 'extended', 'layout', 'all'),
  enableCpuMemArena: BOOLEAN,
  enableMemPattern: BOOLEAN,
  enableProfiling: BOOLEAN,
  optimizedModelFilePath: STRING,
  logId: STRING,
  logSeverityLevel: SEVERITY,
  epContextDataRead: ['an object', (value) => typeof value === 'object'],
  extra: OBJECT,
};

const RUN_RULES: Rules<InferenceSession.RunOptions> = { logSeverityLevel: SEVERITY, tag: STRING };

export function checkSessionOptions(options: SessionOptions): void {
  check(options, SESSION_RULES);
  if (options.enableProfiling) check(options, { profileFilePrefix: STRING });
}

export function checkRunOptions(options: InferenceSession.RunOptions): void {
  check(options, RUN_RULES);
}

/** One pool runs both the parts of an operator and operators side by side. 0 asks for the default. */
export function threadsOf(options: SessionOptions): number | undefined {
  const { intraOpNumThreads = 0, interOpNumThreads = 0, executionMode } = options;
  if (intraOpNumThreads === 0) return undefined;
  const threads = Math.max(intraOpNumThreads, executionMode === 'parallel' ? interOpNumThreads : 0);
  return Math.min(threads, MOST_THREADS);
}

function check<Options extends object>(options: Options, rules: Rules<Options>): void {
  for (const [name, [expected, accepts, rangeOf]] of Object.entries(
    rules as Record<string, Rule>,
  )) {
    const value = options[name as keyof Options];
    if (value !== undefined && !accepts(value)) throw wrongValue(name, expected, value, rangeOf);
  }
}

function oneOf(...values: readonly unknown[]): Rule {
  return [`one of ${values.join(', ')}`, (value) => values.includes(value)];
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
