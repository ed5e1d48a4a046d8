/**
 * Embeddings for LangChain's vector stores and retrievers.
 * @packageDocumentation
 */

export * from '@tensorport/tasks/langchain';
