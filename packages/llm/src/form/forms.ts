// Opens the form of each reply.

import { TensorportError } from '@tensorport/core/backend';
import type { FormOptions } from '../api.js';
import type { Conversation, Tokenizer } from '../text/tokenizer.js';
import type { Form } from './form.js';

/** A reply's form, if it has one, and the conversation to tokenize in the place of the given one. */
export interface Opened {
  readonly form: Form | undefined;
  readonly conversation: Conversation | undefined;
}

/** The forms of one generator's replies. It loads nothing until a reply has one. */
export class Forms implements AsyncDisposable {
  constructor(
    readonly tokenizer: Tokenizer,
    readonly vocabularySize: number,
  ) {}

  async open(
    options: FormOptions,
    conversation: Conversation | undefined,
    signal?: AbortSignal,
  ): Promise<Opened> {
    signal?.throwIfAborted();
    if ((options.grammar ?? options.jsonSchema ?? options.tools) !== undefined) {
      throw new TensorportError('UNSUPPORTED', 'a reply cannot be held to a form.');
    }
    return { form: undefined, conversation };
  }

  async [Symbol.asyncDispose](): Promise<void> {}
}
