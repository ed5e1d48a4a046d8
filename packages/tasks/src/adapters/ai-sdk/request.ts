// A call of the AI SDK's, as what a generator takes.

import type { GenerateOptions, Message, Tool } from '@tensorport/llm';
import { messagesOf } from './messages.js';
import { ownOptions } from './provider-model.js';
import type { LanguageCall, OfferedTool, Warning } from './specification.js';

export interface Request {
  readonly messages: readonly Message[];
  /** They may have both tools and a schema. */
  readonly options: GenerateOptions;
  readonly warnings: Warning[];
}

export function requestOf(call: LanguageCall): Request {
  const { toolChoice: choice, responseFormat: format } = call;
  const options: GenerateOptions = {
    maxTokens: call.maxOutputTokens,
    temperature: call.temperature,
    topP: call.topP,
    topK: call.topK,
    presencePenalty: call.presencePenalty,
    frequencyPenalty: call.frequencyPenalty,
    seed: call.seed,
    stop: call.stopSequences,
    jsonSchema: format?.type === 'json' ? { ...(format.schema ?? { type: 'object' }) } : undefined,
    tools: call.tools?.flatMap(toolIn),
    toolChoice: choice?.type === 'tool' ? { name: choice.toolName } : choice?.type,
    ...ownOptions(call),
    signal: call.abortSignal,
  };
  return { messages: call.prompt.flatMap(messagesOf), options, warnings: warningsOf(call) };
}

function toolIn(tool: OfferedTool): Tool[] {
  if (tool.type !== 'function') return [];
  return [{ name: tool.name, description: tool.description, parameters: { ...tool.inputSchema } }];
}

function warningsOf({ tools = [], stopSequences = [], responseFormat }: LanguageCall): Warning[] {
  const features = tools.flatMap((tool) => {
    if (tool.type === 'provider') return [`the provider's tool ${tool.name}`];
    return 'inputExamples' in tool && tool.inputExamples ? [`inputExamples of ${tool.name}`] : [];
  });
  if (responseFormat?.type === 'json' && stopSequences.length > 0) {
    features.push('stopSequences with JSON output');
  }
  return features.map((feature) => ({ type: 'unsupported', feature }));
}
