/**
 * The tests that every backend must pass, for vitest.
 * @packageDocumentation
 */

export { describeBackend } from './describe-backend.js';
export { expectCoded } from './expect-coded.js';
export type { ConformancePrograms } from './programs.js';
export type { ConformanceOptions } from './subject.js';
