// Like onnxruntime-node, the face of this package is CommonJS, which any loader takes. The files that
// end in .cts run wherever the caller does, and the others in Node's own context.

import { env } from 'onnxruntime-common';

// The two packages are released together, so this is the version whose API is offered.
Object.defineProperty(env.versions, 'node', { value: env.versions.common, enumerable: true });

export * from 'onnxruntime-common';
export { listSupportedBackends, type SupportedBackend } from './provider-names.cjs';

// Left out of the declarations, which so give these two the types of onnxruntime-common's.
/** @internal */
export { InferenceSession } from './session-class.cjs';
/** @internal */
export { Tensor } from './tensor-class.cjs';
