// What the adapters read and write of version 3 of the AI SDK's specification for providers.
// A test has the compiler hold these to the SDK's own types.

import type { FinishReason } from '@tensorport/llm';

/** What both kinds of model have. */
export interface ProviderModel extends AsyncDisposable {
  readonly specificationVersion: 'v3';
  readonly provider: string;
  readonly modelId: string;
  /** Finishes the calls under way, then frees the model if it loaded that itself. */
  dispose(): Promise<void>;
}

/**
 * What the AI SDK's `embed` and `embedMany` take as their `model`.
 * @public
 */
export interface EmbeddingModel extends ProviderModel {
  readonly maxEmbeddingsPerCall: undefined;
  readonly supportsParallelCalls: boolean;
  readonly doEmbed: (call: Call & { readonly values: readonly string[] }) => Promise<{
    embeddings: number[][];
    usage: { tokens: number };
    warnings: Warning[];
  }>;
}

/**
 * What the AI SDK's `generateText` and `streamText` take as their `model`.
 * @public
 */
export interface LanguageModel extends ProviderModel {
  readonly supportedUrls: Record<string, RegExp[]>;
  readonly doGenerate: (
    call: LanguageCall,
  ) => Promise<Ending & { content: (TextPart | CallPart)[]; warnings: Warning[] }>;
  readonly doStream: (call: LanguageCall) => Promise<{ stream: ReadableStream<StreamPart> }>;
}

export interface Call {
  readonly abortSignal?: AbortSignal;
  readonly providerOptions?: { readonly [provider: string]: object | undefined };
}

export interface LanguageCall extends Call {
  readonly prompt: readonly Turn[];
  readonly maxOutputTokens?: number;
  readonly temperature?: number;
  readonly topP?: number;
  readonly topK?: number;
  readonly presencePenalty?: number;
  readonly frequencyPenalty?: number;
  readonly seed?: number;
  readonly stopSequences?: readonly string[];
  readonly responseFormat?: { type: 'text' } | { type: 'json'; schema?: object };
  readonly tools?: readonly OfferedTool[];
  readonly toolChoice?: { type: 'auto' | 'none' | 'required' } | { type: 'tool'; toolName: string };
}

export type OfferedTool =
  | { type: 'function'; name: string; description?: string; inputSchema: object }
  | { type: 'provider'; name: string };

export type Turn =
  | { role: 'system'; content: string }
  | { role: 'user' | 'assistant' | 'tool'; content: readonly PromptPart[] };

export type PromptPart =
  | TextPart
  | { type: 'tool-call'; toolCallId: string; toolName: string; input: unknown }
  | { type: 'tool-result'; toolCallId: string; output: ToolOutput }
  | { type: 'file' | 'reasoning' | 'tool-approval-response' };

export type ToolOutput =
  | { type: 'text' | 'error-text'; value: string }
  | { type: 'json' | 'error-json'; value: unknown }
  | { type: 'execution-denied'; reason?: string }
  | { type: 'content'; value: readonly { type: string; text?: string }[] };

export interface TextPart {
  type: 'text';
  text: string;
}

export interface CallPart {
  type: 'tool-call';
  toolCallId: string;
  toolName: string;
  /** The arguments, as JSON. */
  input: string;
}

export type Warning =
  { type: 'unsupported'; feature: string; details?: string } | { type: 'other'; message: string };

export interface Ending {
  finishReason: { unified: FinishReason; raw: string | undefined };
  usage: {
    inputTokens: Record<'total' | 'noCache' | 'cacheRead' | 'cacheWrite', number | undefined>;
    outputTokens: Record<'total' | 'text' | 'reasoning', number | undefined>;
  };
}

export type StreamPart =
  | { type: 'stream-start'; warnings: Warning[] }
  | { type: 'text-start'; id: string }
  | { type: 'text-delta'; id: string; delta: string }
  | { type: 'text-end'; id: string }
  | CallPart
  | ({ type: 'finish' } & Ending)
  | { type: 'error'; error: unknown };
