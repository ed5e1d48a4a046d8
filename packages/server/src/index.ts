/**
 * Serves models over HTTP, by OpenAI's API and the Open Inference Protocol.
 * @packageDocumentation
 */

export type * from './api.js';
export { serve } from './serve.js';
export { createServer } from './server.js';
