import type {
  LoadGeneratorOptions,
  Reply,
  ReplyResult,
  TextGenerator,
  ToolCall,
} from '@tensorport/llm';
import type { SourceOptions } from '../../api.js';
import { loadGenerator } from '../../source/load.js';
import { ModelOnDemand } from '../model-on-demand.js';
import { providerModel } from './provider-model.js';
import { type Request, requestOf } from './request.js';
import type { CallPart, Ending, LanguageCall, LanguageModel, StreamPart } from './specification.js';

/** A reply has one block of text. */
const TEXT_ID = '0';

/**
 * A model for the AI SDK's `generateText` and `streamText`. A name or a path is loaded at first use, with `options`.
 * @public
 */
export function languageModel(
  model: TextGenerator | string | URL,
  options?: LoadGeneratorOptions & SourceOptions,
): LanguageModel {
  const onDemand = new ModelOnDemand(model, (source) => loadGenerator(source, options));
  return {
    ...providerModel(onDemand),
    supportedUrls: {},
    async doGenerate(call) {
      const request = requestOf(call);
      const result = await onDemand.use(
        call.abortSignal,
        async (generator) => (await replyTo(request, generator)).result,
      );
      const text = result.text === '' ? [] : [{ type: 'text' as const, text: result.text }];
      const content = [...text, ...result.toolCalls.map(callPartOf)];
      return { content, ...endingOf(result), warnings: request.warnings };
    },
    doStream: async (call) => ({ stream: streamOf(call, onDemand) }),
  };
}

/** A reply has one form. So with both tools and a schema, one that calls no tool is written again. */
async function replyTo({ messages, options }: Request, generator: TextGenerator): Promise<Reply> {
  const { jsonSchema, tools = [], toolChoice } = options;
  if (jsonSchema === undefined || tools.length === 0 || toolChoice === 'none') {
    return generator.generate(messages, options);
  }
  const withTools = generator.generate(messages, { ...options, jsonSchema: undefined });
  const { toolCalls } = await withTools.result;
  if (toolCalls.length > 0 || (toolChoice ?? 'auto') !== 'auto') return withTools;
  return generator.generate(messages, { ...options, toolChoice: 'none' });
}

function streamOf(
  call: LanguageCall,
  model: ModelOnDemand<TextGenerator>,
): ReadableStream<StreamPart> {
  const cancelling = new AbortController();
  const signal = AbortSignal.any([cancelling.signal, call.abortSignal ?? []].flat());
  const request = requestOf({ ...call, abortSignal: signal });

  async function write(stream: ReadableStreamDefaultController<StreamPart>): Promise<void> {
    stream.enqueue({ type: 'stream-start', warnings: request.warnings });
    try {
      await model.use(signal, async (generator) => {
        for await (const part of partsOf(await replyTo(request, generator))) stream.enqueue(part);
      });
    } catch (error) {
      // The SDK takes an abort from a stream that fails, and all else from a part.
      signal.throwIfAborted();
      stream.enqueue({ type: 'error', error });
    }
    stream.close();
  }

  return new ReadableStream({
    start: (stream) => void write(stream).catch((error) => stream.error(error)),
    cancel: (reason) => cancelling.abort(reason),
  });
}

async function* partsOf(reply: Reply): AsyncGenerator<StreamPart> {
  let hasText = false;
  for await (const { text } of reply) {
    if (text === '') continue;
    if (!hasText) yield { type: 'text-start', id: TEXT_ID };
    hasText = true;
    yield { type: 'text-delta', id: TEXT_ID, delta: text };
  }
  if (hasText) yield { type: 'text-end', id: TEXT_ID };
  const result = await reply.result;
  yield* result.toolCalls.map(callPartOf);
  yield { type: 'finish', ...endingOf(result) };
}

function callPartOf({ id, name, arguments: input }: ToolCall): CallPart {
  return { type: 'tool-call', toolCallId: id, toolName: name, input: JSON.stringify(input) };
}

function endingOf({ finishReason, usage }: ReplyResult): Ending {
  const { promptTokens: total, cachedTokens: cacheRead, completionTokens } = usage;
  return {
    finishReason: { unified: finishReason, raw: finishReason },
    usage: {
      inputTokens: { total, noCache: total - cacheRead, cacheRead, cacheWrite: undefined },
      outputTokens: { total: completionTokens, text: completionTokens, reasoning: undefined },
    },
  };
}
