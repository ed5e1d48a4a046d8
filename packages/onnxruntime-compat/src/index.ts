/**
 * The API of onnxruntime-node, running on tensorport.
 * @packageDocumentation
 */

import { env, registerBackend } from 'onnxruntime-common';
import * as ort from './default-export.js';
import { listSupportedBackends } from './providers.js';
import { Session } from './session.js';

/** That of onnxruntime-node, which puts it before onnxruntime-web's backends. */
const PRIORITY = 100;

// One object for all names, or onnxruntime-common would drop every provider after the first.
const backend = { init: async () => {}, createInferenceSessionHandler: Session.open };
for (const { name } of listSupportedBackends()) registerBackend(name, backend, PRIORITY);

// The two packages are released together, so this is the version whose API is offered.
Object.defineProperty(env.versions, 'node', { value: env.versions.common, enumerable: true });

export * from 'onnxruntime-common';
export { listSupportedBackends, type SupportedBackend } from './providers.js';
export default ort;
