/**
 * Embedding and language models for the AI SDK, from its version 6 on.
 * @packageDocumentation
 */

export * from '@tensorport/tasks/ai-sdk';
