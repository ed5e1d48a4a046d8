/**
 * Runs machine-learning models inside Node: embeddings, reranking, labels, chat, and any ONNX model.
 * @packageDocumentation
 */

export * from '@tensorport/core';
export * from '@tensorport/tasks';
