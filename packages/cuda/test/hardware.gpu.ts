// The tests that otherwise run on the double. programs.ts picks the real driver in this mode.
import { describe } from 'vitest';

describe('conformance', () => import('./conformance.test.js').then(() => {}));
describe('device buffers', () => import('./device-buffer.test.js').then(() => {}));
describe('scopes', () => import('./scopes.test.js').then(() => {}));
describe('programs', () => import('./executables.test.js').then(() => {}));
describe('faults', () => import('./faults.test.js').then(() => {}));
