// Opens the form of each reply.

import { TensorportError } from '@tensorport/core';
import type { FormOptions } from '../api.js';
import type { Conversation, Tokenizer } from '../text/tokenizer.js';
import { workerEntry } from '../threads/entry.js';
import { Thread } from '../threads/thread.js';
import type { Form } from './form.js';
import { HeldReply } from './held-reply.js';
import type { Matchers, MatchersData, Source } from './matchers.js';
import { type CheckedForm, checkForm, toJson } from './options.js';
import { CallReader } from './tools/call-reader.js';
import { conventionOf, DIALECTS, type DialectName } from './tools/dialects.js';
import type { CallsRequest } from './tools/grammar.js';
import { isAboutTools, withTools } from './tools/prompt.js';

/** A reply's form, if it has one, and the conversation to tokenize in the place of the given one. */
export interface Opened {
  readonly form: Form | undefined;
  readonly conversation: Conversation | undefined;
}

/** Grammars are followed by recursion, so the stack bounds how deep a schema or a reply can be. */
const RESOURCE_LIMITS = { maxOldGenerationSizeMb: 1024, stackSizeMb: 16 };

/** The forms of one generator's replies. It starts no thread until a reply has one. */
export class Forms implements AsyncDisposable {
  readonly #tokenizer: Tokenizer;
  readonly #vocabularySize: number;
  #thread: Thread<Matchers> | undefined;
  #isDisposed = false;

  constructor(tokenizer: Tokenizer, vocabularySize: number) {
    this.#tokenizer = tokenizer;
    this.#vocabularySize = vocabularySize;
  }

  async open(
    options: FormOptions,
    conversation: Conversation | undefined,
    signal?: AbortSignal,
  ): Promise<Opened> {
    signal?.throwIfAborted();
    const checked = checkForm(options);
    const { chatTemplate, vocabulary } = this.#tokenizer;
    const hasTools = checked.tools.length > 0;
    const convention =
      hasTools || conversation?.messages.some(isAboutTools)
        ? conventionOf(chatTemplate)
        : undefined;
    const fitted =
      conversation && convention
        ? withTools(conversation, checked.tools, convention)
        : conversation;
    const dialect = convention?.dialect ?? 'hermes';
    const source = sourceOf(checked, dialect);
    if (!source) return { form: undefined, conversation: fitted };
    const reader = hasTools ? new CallReader(DIALECTS[dialect], vocabulary.specials) : undefined;
    const dropsSpace = conversation !== undefined && vocabulary.addsSpace;
    const form = await HeldReply.open(this.#start(), { ...source, dropsSpace }, reader, signal);
    return { form, conversation: fitted };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isDisposed = true;
    await this.#thread?.[Symbol.asyncDispose]();
  }

  #start(): Thread<Matchers> {
    if (this.#isDisposed) throw new TensorportError('DISPOSED', 'the generator has been disposed.');
    const data: MatchersData = {
      vocabulary: this.#tokenizer.vocabulary,
      size: this.#vocabularySize,
    };
    this.#thread ??= new Thread(workerEntry('forms'), {
      subject: "a reply's form",
      data,
      resourceLimits: RESOURCE_LIMITS,
    });
    return this.#thread;
  }
}

function sourceOf(form: CheckedForm, dialect: DialectName): Omit<Source, 'dropsSpace'> | undefined {
  const { grammar, jsonSchema, toolChoice } = form;
  if (grammar !== undefined) return { kind: 'grammar', text: grammar };
  if (jsonSchema !== undefined)
    return { kind: 'jsonSchema', text: toJson(jsonSchema, 'jsonSchema') };
  if (form.tools.length === 0) return undefined;
  const tools = form.tools
    .filter(({ name }) => typeof toolChoice === 'string' || name === toolChoice.name)
    .map(({ name, parameters = { properties: {} } }) => ({ name, parameters }));
  const named = toolChoice === 'required' ? 'some' : 'one';
  const request: CallsRequest = { dialect, tools, count: toolChoice === 'auto' ? 'any' : named };
  return { kind: 'tools', text: JSON.stringify(request) };
}
