// Tokenizes for a model that reads whole texts, many of them in each message to its thread.

import { setImmediate } from 'node:timers/promises';
import { abortable } from '@tensorport/core/backend';
import type { Thread } from '../../threads/thread.js';
import { optionsFor, startTokenizer } from '../open-tokenizer.js';
import type { LoadedEncoding, TokenizerService } from '../service.js';
import { type Framed, keptPart, type Passage } from './framer.js';

/** No more is read of one text. */
const MAX_TEXT_CHARACTERS = 2 ** 20;
/** Calls join a message until it has so many characters, or passages. */
const MESSAGE_CHARACTERS = 2 ** 20;
const MESSAGE_PASSAGES = 1024;

export interface Tokenized {
  readonly tokens: Uint32Array;
  readonly types: Uint8Array | undefined;
  readonly truncated: boolean;
}

interface Call {
  readonly passages: readonly Passage[];
  readonly maxLength: number;
  readonly signal: AbortSignal | undefined;
  resolve(tokenized: Tokenized[]): void;
  reject(error: unknown): void;
}

/** `lowercases` does so before the model's own normalizer. */
export async function openPassageTokenizer(
  folder: string,
  { lowercases, signal }: { lowercases: boolean; signal: AbortSignal | undefined },
): Promise<PassageTokenizer> {
  const [thread, { facts }] = await startTokenizer({ isJson: true }, (started) =>
    started.call('loadEncoding', [folder, lowercases], { signal }),
  );
  return new PassageTokenizer(thread, facts);
}

/** While it is idle, it does not keep the process alive. */
export class PassageTokenizer implements AsyncDisposable {
  readonly facts: LoadedEncoding['facts'];
  readonly #thread: Thread<TokenizerService>;
  readonly #waiting: Call[] = [];
  #isSending = false;

  constructor(thread: Thread<TokenizerService>, facts: LoadedEncoding['facts']) {
    this.#thread = thread;
    this.facts = facts;
  }

  /**
   * Calls that wait together and have the same `maxLength` share a message. One call is never
   * divided, so it should have at most some thousand passages and a few million characters.
   */
  encode(
    passages: readonly Passage[],
    maxLength: number,
    signal: AbortSignal | undefined,
  ): Promise<Tokenized[]> {
    const result = new Promise<Tokenized[]>((resolve, reject) => {
      this.#waiting.push({ passages, maxLength, signal, resolve, reject });
    });
    if (!this.#isSending) void this.#sendAll();
    return abortable(result, signal);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#thread[Symbol.asyncDispose]();
  }

  async #sendAll(): Promise<void> {
    this.#isSending = true;
    // The other callers of this turn of the event loop join the first.
    await setImmediate();
    while (this.#waiting.length > 0) {
      const calls = this.#nextCalls();
      await this.#send(calls).catch((error: unknown) => {
        for (const { reject } of calls) reject(error);
      });
    }
    this.#isSending = false;
  }

  #nextCalls(): Call[] {
    const maxLength = this.#waiting[0]?.maxLength;
    let [count, passages, characters] = [0, 0, 0];
    for (const call of this.#waiting) {
      const isFull = passages >= MESSAGE_PASSAGES || characters >= MESSAGE_CHARACTERS;
      if (isFull || call.maxLength !== maxLength) break;
      count++;
      passages += call.passages.length;
      characters += charactersIn(call.passages);
    }
    return this.#waiting.splice(0, count).filter(({ signal }) => !signal?.aborted);
  }

  async #send(calls: readonly Call[]): Promise<void> {
    if (!calls[0]) return;
    const { side, hasTypes } = this.facts;
    const bound = (text: string): string => keptPart(text, MAX_TEXT_CHARACTERS, side);
    const passages = calls
      .flatMap((call) => call.passages)
      .map(
        (each): Passage =>
          typeof each === 'string' ? bound(each) : [bound(each[0]), bound(each[1])],
      );
    const options = optionsFor(charactersIn(passages), undefined);
    const framed = await this.#thread.call(
      'frame',
      [passages, { maxLength: calls[0].maxLength, side }],
      options,
    );
    let index = 0;
    for (const call of calls) {
      call.resolve(call.passages.map((passage) => tokenizedAt(framed, index++, passage, hasTypes)));
    }
  }
}

function tokenizedAt(
  framed: Framed,
  index: number,
  passage: Passage,
  hasTypes: boolean,
): Tokenized {
  const range = [framed.ends[index - 1] ?? 0, framed.ends[index]] as const;
  const isUnread = (text: string): boolean => text.length > MAX_TEXT_CHARACTERS;
  return {
    tokens: framed.tokens.subarray(...range),
    types: hasTypes ? framed.types.subarray(...range) : undefined,
    truncated: framed.truncated[index] === 1 || textsOf(passage).some(isUnread),
  };
}

function textsOf(passage: Passage): readonly string[] {
  return typeof passage === 'string' ? [passage] : passage;
}

/** Those that are sent to the thread. */
export function charactersIn(passages: readonly Passage[]): number {
  let sum = 0;
  for (const passage of passages) {
    for (const { length } of textsOf(passage)) sum += Math.min(length, MAX_TEXT_CHARACTERS);
  }
  return sum;
}
