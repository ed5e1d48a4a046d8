// Finds the spellings of added tokens in a text, and hides those that must stay text.

import { TensorportError } from '@tensorport/core';
import type { AddedToken } from './definition.js';

const MAX_ADDED_TOKENS = 100_000;
const MAX_SPELLED = 2_000_000;

const SPACE = /\p{White_Space}/u;
const ASCII_SPACE = /[ \t-\r]/;
const ENDS_IN_WORD = /[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]$/u;
const STARTS_IN_WORD = /^[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]/u;

export function checkAddedCount(count: number, characters = 0): void {
  if (count <= MAX_ADDED_TOKENS && characters <= MAX_SPELLED) return;
  const detail = `the vocabulary's added tokens pass the limit of ${MAX_ADDED_TOKENS}, or of ${MAX_SPELLED} characters in all.`;
  throw new TensorportError('LIMIT_EXCEEDED', detail);
}

/** A trie of UTF-16 units, whose root is node 0. */
export class AddedTokens {
  readonly #edges = new Map<number, number>();
  readonly #tokens = new Map<number, AddedToken>();

  constructor(tokens: readonly AddedToken[]) {
    checkAddedCount(
      tokens.length,
      tokens.reduce((sum, { content }) => sum + content.length, 0),
    );
    for (const token of tokens) {
      let node = 0;
      for (let at = 0; at < token.content.length; at++) {
        const edge = edgeOf(node, token.content, at);
        if (!this.#edges.has(edge)) this.#edges.set(edge, this.#edges.size + 1);
        node = this.#edges.get(edge) as number;
      }
      this.#tokens.set(node, token);
    }
  }

  /** The tokens in a text, leftmost and then longest, and the texts between them. */
  *split(text: string, mask?: string): Generator<string | number> {
    let start = 0;
    for (let at = 0; at < text.length && this.#tokens.size > 0; at++) {
      const token = this.#longestAt(text, at);
      if (!token || !isFree(token, text, at, mask)) continue;
      let [from, to] = [at, at + token.content.length];
      const space = token.rstrip === 'ascii' ? ASCII_SPACE : SPACE;
      while (token.lstrip && from > start && SPACE.test(text.charAt(from - 1))) from--;
      at = to - 1;
      while (token.rstrip && space.test(text.charAt(to))) to++;
      if (from > start) yield text.slice(start, from);
      yield token.id;
      start = Math.max(start, to);
    }
    if (start < text.length) yield text.slice(start);
  }

  /**
   * Puts `mask` after the first character of each token, where `split` then finds none. It does so too
   * where the text ends in the start of a token, which what follows it could complete.
   */
  hide(text: string, mask: string): string {
    const parts: string[] = [];
    const visibleEnd = text.trimEnd().length;
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      if (!this.#mayStartAt(text, at, visibleEnd)) continue;
      const end = at + firstLength(text, at);
      parts.push(text.slice(start, end), mask);
      start = end;
    }
    return parts.join('') + text.slice(start);
  }

  #longestAt(text: string, start: number): AddedToken | undefined {
    let found: AddedToken | undefined;
    let node: number | undefined = 0;
    for (let at = start; at < text.length; at++) {
      node = this.#edges.get(edgeOf(node, text, at));
      if (node === undefined) break;
      found = this.#tokens.get(node) ?? found;
    }
    return found;
  }

  #mayStartAt(text: string, start: number, visibleEnd: number): boolean {
    let node: number | undefined = 0;
    for (let at = start; at < text.length; at++) {
      node = this.#edges.get(edgeOf(node, text, at));
      if (node === undefined) return false;
      if (this.#tokens.has(node) || at + 1 === visibleEnd) return true;
    }
    return false;
  }
}

function edgeOf(node: number, text: string, at: number): number {
  return node * 0x1_0000 + text.charCodeAt(at);
}

function firstLength(text: string, at: number): number {
  return (text.codePointAt(at) as number) > 0xffff ? 2 : 1;
}

function isFree(token: AddedToken, text: string, at: number, mask: string | undefined): boolean {
  if (mask && token.special && text[at + firstLength(text, at)] === mask) return false;
  if (!token.singleWord) return true;
  const end = at + token.content.length;
  const before = text.slice(Math.max(0, at - 2), at);
  return !ENDS_IN_WORD.test(before) && !STARTS_IN_WORD.test(text.slice(end, end + 2));
}
