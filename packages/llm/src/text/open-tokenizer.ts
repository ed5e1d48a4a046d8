// A tokenizer, as the thread that asks for tokens sees it.

import { TensorportError } from '@tensorport/core';
import { inSlices, paced } from '@tensorport/core/backend';
import { workerEntry } from '../threads/entry.js';
import { type CallOptions, Thread } from '../threads/thread.js';
import { variablesOf } from './chat/variables.js';
import { readGgufTokenizer } from './gguf/read.js';
import type { Loaded, Sealed, TokenizerService } from './service.js';
import type { Tokenizer, TokenizerSource } from './tokenizer.js';

const MAX_CHARACTERS = 2 ** 23;
/** V8 would let the young generation grow to 48 MB over a few long texts, and keep it. */
const resourceLimits = { maxYoungGenerationSizeMb: 3 };
/** Parsing the JSON of more tokens leaves tens of megabytes of garbage, which an idle thread keeps. */
const LARGE_VOCABULARY = 100_000;
const TOKENS_PER_STEP = 1 << 15;

/** `chatTemplate` takes the place of the model's own templates. */
export async function openTokenizer(
  source: TokenizerSource,
  { chatTemplate, signal }: { chatTemplate?: string; signal?: AbortSignal },
): Promise<Tokenizer> {
  signal?.throwIfAborted();
  const [thread, loaded] = await startTokenizer({ isJson: 'folder' in source }, async (started) => {
    const stored = 'gguf' in source ? await readGgufTokenizer(source.gguf, signal) : source;
    return started.call('load', [stored, chatTemplate], { signal });
  });
  return tokenizerOn(thread, loaded);
}

/** Starts a thread, and has any that replaces it start from what `load` gave. */
export async function startTokenizer<T extends { readonly sealed: Sealed }>(
  { isJson }: { isJson: boolean },
  load: (thread: Thread<TokenizerService>) => Promise<T>,
): Promise<[Thread<TokenizerService>, T]> {
  const options = {
    subject: 'the tokenizer',
    data: undefined as Sealed | undefined,
    resourceLimits,
  };
  const thread = new Thread<TokenizerService>(workerEntry('tokenizer'), options);
  try {
    const loaded = await load(thread);
    options.data = loaded.sealed;
    if (isJson && loaded.sealed.tables.tokens.ends.length > LARGE_VOCABULARY) thread.replace();
    return [thread, loaded];
  } catch (error) {
    await thread[Symbol.asyncDispose]();
    throw error;
  }
}

function tokenizerOn(
  thread: Thread<TokenizerService>,
  { vocabulary, chatTemplate }: Loaded,
): Tokenizer {
  return {
    vocabulary,
    chatTemplate,
    async encode(text, signal, limit = Number.POSITIVE_INFINITY) {
      return unpack(
        await thread.call('encode', [text, limit], optionsFor(text.length, signal)),
        signal,
      );
    },
    async encodeChat(conversation, signal, limit = Number.POSITIVE_INFINITY) {
      checkLength(conversation.messages.reduce((sum, { content }) => sum + content.length, 0));
      const json = variablesOf(conversation);
      const hasTools = Boolean(conversation.tools?.length);
      return unpack(
        await thread.call('encodeChat', [json, hasTools, limit], optionsFor(json.length, signal)),
        signal,
      );
    },
    [Symbol.asyncDispose]: () => thread[Symbol.asyncDispose](),
  };
}

function checkLength(characters: number): void {
  if (characters <= MAX_CHARACTERS) return;
  const detail = `the prompt has ${characters} characters, but the limit is ${MAX_CHARACTERS}.`;
  throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Shorten it.' });
}

/** Only a hostile pattern or template comes near the time limit. */
export function optionsFor(characters: number, signal: AbortSignal | undefined): CallOptions {
  checkLength(characters);
  return {
    signal,
    subject: 'tokenizing',
    timeLimit: 10_000 + Math.ceil(characters / 20_000) * 1000,
  };
}

async function unpack(packed: Uint32Array, signal: AbortSignal | undefined): Promise<number[]> {
  const tokens: number[] = [];
  const copy = (start: number, end: number): void => {
    for (let at = start; at < end; at++) tokens.push(packed[at] as number);
  };
  await paced(inSlices(packed.length, TOKENS_PER_STEP, copy), signal);
  return tokens;
}
