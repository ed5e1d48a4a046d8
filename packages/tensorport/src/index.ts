/**
 * Runs machine-learning models inside Node: embeddings, chat, any ONNX model, and a server.
 * @packageDocumentation
 */

export {};
