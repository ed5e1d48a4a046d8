/**
 * Serves models over HTTP, by OpenAI's API and the Open Inference Protocol.
 * @packageDocumentation
 */

export {};
