// What a tokenizer's thread does.

import { moving } from '../threads/serve.js';
import { Chat } from './chat/chat.js';
import type { Definition, Tables } from './encoding/definition.js';
import { Encoder } from './encoding/encoder.js';
import { openGguf } from './gguf/open.js';
import type { StoredTokenizer } from './gguf/read.js';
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

export class TokenizerService {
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

  encode(text: string, limit: number): Uint32Array {
    return packed(this.#encoder.encode(text, limit));
  }

  encodeChat(variables: string, hasTools: boolean, limit: number): Uint32Array {
    return packed(this.#chat.encode(variables, hasTools, limit));
  }

  async #adopt(definition: Definition): Promise<void> {
    this.#encoder = await Encoder.of(definition);
    this.#chat = new Chat(definition, this.#encoder);
  }
}

function packed(tokens: readonly number[]): Uint32Array {
  const array = new Uint32Array(tokens);
  return moving(array, [array.buffer]);
}
