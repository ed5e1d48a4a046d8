// Only compiled, by types.test.ts.

import type { EmbeddingsInterface } from '@langchain/core/embeddings';
import { embeddingModel, languageModel } from '@tensorport/tasks/ai-sdk';
import { TensorportEmbeddings } from '@tensorport/tasks/langchain';
import type { EmbeddingModel, LanguageModel } from 'ai';

embeddingModel('a/b') satisfies EmbeddingModel;
languageModel('a/b') satisfies LanguageModel;
new TensorportEmbeddings('a/b') satisfies EmbeddingsInterface;

// @ts-expect-error This shows that the types were found.
embeddingModel('a/b') satisfies LanguageModel;
