// Parts a reply's text from its calls, which its grammar has held to their form.

import { randomInt } from 'node:crypto';
import type { ToolCall } from '../../api.js';
import type { Form } from '../form.js';
import { ARGUMENTS, CALL_ID, type Dialect, ID_LENGTH, startOfOpener } from './dialects.js';

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

export class CallReader implements Pick<Form, 'accept' | 'finish'> {
  readonly #dialect: Dialect;
  readonly #specials: ReadonlyMap<number, string>;
  readonly #calls: ToolCall[] = [];
  /** What has been neither shown nor read as a call. */
  #held = '';
  #state: 'text' | 'calls' | 'only text' = 'text';
  /** Where the open object starts in what is held, and how deep the text is in it. */
  #start = 0;
  #depth = 0;
  #quoting: 'none' | 'string' | 'escape' = 'none';

  constructor(dialect: Dialect, specials: ReadonlyMap<number, string>) {
    this.#dialect = dialect;
    this.#specials = specials;
  }

  accept(token: number, text: string): string {
    if (this.#state === 'only text') return text;
    const { openers, call } = this.#dialect;
    const spelling = this.#specials.get(token) ?? '';
    const marks = this.#state === 'calls' ? [...openers, CALL_ID, ARGUMENTS] : openers;
    const added = marks.includes(spelling) ? text + spelling : text;
    if (this.#state === 'calls') return this.#read(added);
    const pending = this.#held + added;
    const start = startOfOpener(this.#dialect, pending);
    this.#held = pending.slice(start);
    if (openers.some((opener) => this.#held.startsWith(opener))) {
      this.#state = 'calls';
      this.#held = '';
      this.#read(pending.slice(start));
    } else if (call === 'bare' && start > 0) this.#state = 'only text';
    return pending.slice(0, start);
  }

  /** A call that was cut comes as text, as the model wrote it. */
  finish(): ReturnType<Form['finish']> {
    const isCut = this.#depth > 0 || this.#calls.length === 0 || !this.#holdsOnlyClosing();
    return { text: isCut ? this.#held : '', toolCalls: this.#calls };
  }

  #holdsOnlyClosing(): boolean {
    return this.#dialect.after.join('').startsWith(this.#held.replace(/\s/g, ''));
  }

  #read(text: string): '' {
    for (const character of text) {
      this.#held += character;
      if (this.#quoting === 'escape') this.#quoting = 'string';
      else if (character === '"') this.#quoting = this.#quoting === 'none' ? 'string' : 'none';
      else if (character === '\\') this.#quoting = 'escape';
      else if (this.#quoting === 'string') continue;
      else if (character === '{' && this.#depth++ === 0) this.#start = this.#held.length - 1;
      else if (character === '}' && --this.#depth === 0) this.#takeCall();
    }
    return '';
  }

  #takeCall(): void {
    const object = JSON.parse(this.#held.slice(this.#start));
    const id = Array.from({ length: ID_LENGTH }, () => LETTERS[randomInt(LETTERS.length)]).join('');
    if (this.#dialect.call === 'marked') {
      const [, name = ''] = /\]\s*([^[]+)/.exec(this.#held) ?? [];
      this.#calls.push({ id, name, arguments: object });
    } else {
      this.#calls.push({ id, name: object.name, arguments: object.arguments ?? object.parameters });
    }
    this.#held = '';
  }
}
