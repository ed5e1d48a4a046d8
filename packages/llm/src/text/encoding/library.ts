// The parts of tokenizer.json that `@huggingface/tokenizers` interprets. A GGUF needs none of them.

import { Tokenizer } from '@huggingface/tokenizers';
import { TensorportError } from '@tensorport/core';
import { messageOf, quote } from '@tensorport/core/backend';
import type { LibraryConfig } from './definition.js';
import { type Normalizer, ownNormalizerOf } from './normalizers.js';

/** The library's declarations do not resolve under Node's rules, so this is what is used of them. */
interface Parts {
  readonly normalizer: { normalize(text: string): string };
  readonly pre_tokenizer: { pre_tokenize(text: string): string[]; readonly pattern: RegExp };
  readonly decoder: { decode(tokens: string[]): string };
  readonly model: {
    (words: string[]): string[];
    readonly tokens_to_ids: ReadonlyMap<string, number>;
    readonly unk_token_id: number | undefined;
  };
}

const EMPTY = {
  model: { type: 'BPE', vocab: {}, merges: [] },
  added_tokens: [],
  normalizer: null,
  pre_tokenizer: null,
  post_processor: null,
  decoder: null,
};

/** Only a whole tokenizer picks a part's class by its `type`. */
function partOf<Name extends keyof Parts>(name: Name, config: LibraryConfig): Parts[Name] {
  try {
    return (new Tokenizer({ ...EMPTY, [name]: config }, {}) as unknown as Parts)[name];
  } catch (cause) {
    const reason = messageOf(cause);
    const code = /^(Unknown|Unsupported) /.test(reason) ? 'UNSUPPORTED' : 'BAD_FILE';
    throw new TensorportError(
      code,
      `the ${name} in tokenizer.json cannot be used: ${quote(reason)}.`,
    );
  }
}

export function normalizerOf(config: LibraryConfig): Normalizer {
  if (config.type === 'Sequence' && Array.isArray(config.normalizers)) {
    const stages = config.normalizers.map((stage) => normalizerOf(stage ?? {}));
    return (text) => stages.reduce((result, normalize) => normalize(result), text);
  }
  const own = ownNormalizerOf(config);
  if (own) return own;
  const normalizer = partOf('normalizer', config);
  return (text) => normalizer.normalize(text);
}

export function preTokenizerOf(config: LibraryConfig): (text: string) => string[] {
  const preTokenizer = partOf('pre_tokenizer', config);
  return (text) => preTokenizer.pre_tokenize(text);
}

/** A pattern of tokenizer.json, which is a string or for Oniguruma, as one for JavaScript. */
export function patternOf(pattern: LibraryConfig): string {
  return partOf('pre_tokenizer', { type: 'Split', pattern }).pattern.source;
}

export function modelOf(config: LibraryConfig): (word: string) => number[] {
  const model = partOf('model', config);
  return (word) =>
    model([word]).flatMap((token) => model.tokens_to_ids.get(token) ?? model.unk_token_id ?? []);
}

/** What a token adds in the middle of a text. */
export function decoderOf(decoders: readonly LibraryConfig[]): (spelling: string) => string {
  if (decoders.length === 0) return (spelling) => ` ${spelling}`;
  const decoder = partOf('decoder', { type: 'Sequence', decoders });
  const before = decoder.decode(['a']).length;
  return (spelling) => decoder.decode(['a', spelling]).slice(before);
}
