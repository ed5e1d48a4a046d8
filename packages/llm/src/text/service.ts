// What a tokenizer's thread does.

import { moving } from '../threads/serve.js';
import { Chat } from './chat/chat.js';
import type { Definition, Layouts, Tables } from './encoding/definition.js';
import { Encoder } from './encoding/encoder.js';
import { givesTypes } from './folder/classes.js';
import { openGguf } from './gguf/open.js';
import type { StoredTokenizer } from './gguf/read.js';
import {
  type Framed,
  Framer,
  type Framing,
  type Passage,
  specialCount,
} from './passages/framer.js';
import type { Vocabulary } from './tokenizer.js';

/** A definition as the caller keeps it for a later thread. JSON costs it less to receive than many objects. */
export interface Sealed {
  readonly tables: Tables;
  readonly rules: string;
}

export interface Loaded {
  readonly sealed: Sealed;
  readonly vocabulary: Vocabulary;
  readonly chatTemplate: string | undefined;
}

/** For a model that reads whole texts. */
export interface LoadedEncoding {
  readonly sealed: Sealed;
  readonly facts: {
    readonly side: Framing['side'];
    /** Whether the model is given the segment of each token. */
    readonly hasTypes: boolean;
    /** The settings' `model_max_length`. */
    readonly maxLength: number | undefined;
    readonly vocabularySize: number;
    /** The special tokens around one text. */
    readonly before: readonly number[];
    readonly after: readonly number[];
    /** How many go with a pair. */
    readonly pairSpecials: number;
  };
}

export class TokenizerService {
  #layouts: Layouts | undefined;
  #encoder!: Encoder;
  #chat!: Chat;

  /** Only a thread that replaces another starts from `sealed`. */
  static async start(sealed: Sealed | undefined): Promise<TokenizerService> {
    const service = new TokenizerService();
    if (sealed) await service.#adopt({ ...JSON.parse(sealed.rules), tables: sealed.tables });
    return service;
  }

  async load(
    source: StoredTokenizer | { folder: string },
    override: string | undefined,
  ): Promise<Loaded> {
    const { definition, vocabulary } =
      'folder' in source
        ? await (await import('./folder/open.js')).openFolder(source.folder)
        : openGguf(source);
    const { tables, rules } = definition;
    const templates = override === undefined ? definition.chat.templates : { default: override };
    const chat = { ...definition.chat, templates };
    await this.#adopt({ tables, rules, chat });
    if (override !== undefined) this.#chat.parse(override, 'INVALID_ARGUMENT');
    const sealed = { tables, rules: JSON.stringify({ rules, chat }) };
    return { sealed, vocabulary, chatTemplate: templates.tool_use ?? templates.default };
  }

  async loadEncoding(folder: string, lowercases: boolean): Promise<LoadedEncoding> {
    const { readEncoding } = await import('./folder/open.js');
    const { tables, rules: own, settings } = await readEncoding(folder);
    const normalizers = [{ type: 'Lowercase' }, own.normalizer ?? []].flat();
    const rules = lowercases ? { ...own, normalizer: { type: 'Sequence', normalizers } } : own;
    const chat = { templates: {}, variables: {} };
    await this.#adopt({ tables, rules, chat });
    const { config } = settings;
    const facts = {
      side: config.truncation_side ?? 'right',
      hasTypes: givesTypes(settings),
      maxLength: config.model_max_length ?? config.max_len ?? undefined,
      vocabularySize: rules.added.reduce(
        (most, { id }) => Math.max(most, id + 1),
        tables.tokens.ends.length,
      ),
      before: rules.before,
      after: rules.after,
      pairSpecials: specialCount(rules.layouts.pair),
    };
    return { sealed: { tables, rules: JSON.stringify({ rules, chat }) }, facts };
  }

  frame(passages: readonly Passage[], framing: Framing): Framed {
    const framed = new Framer(this.#encoder, this.#layouts as Layouts, framing).frame(passages);
    return moving(framed, [framed.tokens.buffer, framed.types.buffer]);
  }

  encode(text: string, limit: number): Uint32Array {
    return packed(this.#encoder.encode(text, limit));
  }

  encodeChat(variables: string, hasTools: boolean, limit: number): Uint32Array {
    return packed(this.#chat.encode(variables, hasTools, limit));
  }

  async #adopt(definition: Definition): Promise<void> {
    this.#layouts = definition.rules.layouts;
    this.#encoder = await Encoder.of(definition);
    this.#chat = new Chat(definition, this.#encoder);
  }
}

function packed(tokens: readonly number[]): Uint32Array {
  const array = new Uint32Array(tokens);
  return moving(array, [array.buffer]);
}
