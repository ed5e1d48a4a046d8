// Reads the schemas of one document as claims, and follows its references. Nothing is fetched.

import { unescape as unescapeUri } from 'node:querystring';
import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import * as v from 'valibot';
import type { Term, Terms } from '../language/terms.js';
import { type Claim, Claims } from './claims.js';
import type { Refusal } from './facet.js';
import { isRecord, KEYWORDS, type Keywords, type Schema } from './keywords.js';
import { readPattern, UnsupportedPattern } from './pattern.js';
import { arrayClaims, objectClaims } from './read-containers.js';
import { logicClaims } from './read-logic.js';
import { numberClaims, stringClaims, valueClaims } from './read-scalars.js';

/** One schema of a document, as the readers of keywords see it. */
export interface Site {
  readonly keywords: Keywords;
  readonly path: string;
  readonly terms: Terms;
  readonly claims: Claims;
  /** The claim of a schema within this one. */
  claim(schema: Schema): Claim;
  follow(reference: string): Claim;
  pattern(keyword: string, source: string): Term;
  refuse(keyword: string, reason: string): never;
}

interface Place {
  readonly path: string;
  /** The nearest object with an `$id`, from which a pointer starts. */
  readonly resource: object;
}

const READERS = [valueClaims, numberClaims, stringClaims, arrayClaims, objectClaims, logicClaims];

export class SchemaDocument {
  readonly claims: Claims;
  readonly root: Claim;
  readonly #terms: Terms;
  readonly #subject: string;
  readonly #places = new Map<object, Place>();
  readonly #read = new Map<object, Claim>();

  /** `schema` comes from `JSON.parse`, and `subject` is what errors call it. */
  constructor(terms: Terms, schema: Schema, subject: string) {
    this.#terms = terms;
    this.#subject = subject;
    this.claims = new Claims(terms);
    if (typeof schema === 'object') this.#index(schema);
    this.root = this.#claim(schema);
  }

  refusalError({ keyword, path, reason }: Refusal): TensorportError {
    const detail = `${this.#place(keyword, path)} cannot be made to hold: ${reason}.`;
    return new TensorportError('UNSUPPORTED', detail, { fix: 'Remove it, and check the reply.' });
  }

  #place(keyword: string, path: string): string {
    return `${quote(keyword)} at ${quote(path)} of ${this.#subject}`;
  }

  #invalid(keyword: string, path: string, problem: string): never {
    throw new TensorportError('INVALID_ARGUMENT', `${this.#place(keyword, path)} ${problem}.`);
  }

  #index(root: object): void {
    this.#places.set(root, { path: '#', resource: root });
    for (const [parent, { path, resource }] of this.#places) {
      for (const [key, child] of Object.entries(parent)) {
        if (typeof child !== 'object' || child === null) continue;
        const isResource = typeof child.$id === 'string' && !child.$id.startsWith('#');
        this.#places.set(child, {
          path: `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`,
          resource: isResource ? child : resource,
        });
      }
    }
  }

  #claim(schema: Schema): Claim {
    if (typeof schema === 'boolean') return schema ? this.claims.always : this.claims.never;
    const claim = this.#read.get(schema) ?? this.claims.later(() => this.#readKeywords(schema));
    this.#read.set(schema, claim);
    return claim;
  }

  #readKeywords(schema: object): Claim {
    const place = this.#places.get(schema) as Place;
    const { path } = place;
    const { output, issues } = v.safeParse(KEYWORDS, schema, { abortEarly: true });
    if (issues)
      this.#invalid(v.getDotPath(issues[0]) ?? '', path, `is wrong. ${issues[0].message}`);
    const site: Site = {
      keywords: output as Keywords,
      path,
      terms: this.#terms,
      claims: this.claims,
      claim: (inner) => this.#claim(inner),
      follow: (reference) => this.#claim(this.#resolve(reference, place)),
      pattern: (keyword, source) => this.#pattern(keyword, path, source),
      refuse: (keyword, reason) => {
        throw this.refusalError({ keyword, path, reason });
      },
    };
    return this.claims.all(READERS.flatMap((read) => [...read(site)]));
  }

  #pattern(keyword: string, path: string, source: string): Term {
    try {
      return readPattern(this.#terms, source);
    } catch (error) {
      if (error instanceof SyntaxError) this.#invalid(keyword, path, `is wrong. ${error.message}`);
      if (!(error instanceof UnsupportedPattern)) throw error;
      throw this.refusalError({ keyword, path, reason: `it has ${quote(error.message)}` });
    }
  }

  #resolve(reference: string, { path, resource }: Place): Schema {
    const [address, fragment = ''] = reference.split(/#(.*)/s);
    const base = address
      ? this.#find((schema) => [address, `${address}#`].includes(schema.$id as string))
      : resource;
    if (!base) {
      const reason = `${quote(reference)} is in another document, and none is fetched`;
      throw this.refusalError({ keyword: '$ref', path, reason });
    }
    const target = /^(\/|$)/.test(fragment)
      ? pointed(base, fragment)
      : this.#anchored(base, fragment);
    if (typeof target === 'boolean' || isRecord(target)) return target;
    return this.#invalid('$ref', path, `is ${quote(reference)}, where there is no schema`);
  }

  #anchored(base: object, name: string): object | undefined {
    return this.#find(
      (schema, { resource }) =>
        resource === base && (schema.$anchor === name || schema.$id === `#${name}`),
    );
  }

  #find(isIt: (schema: Record<string, unknown>, place: Place) => boolean): object | undefined {
    this.#terms.spend(this.#places.size);
    return [...this.#places].find(
      ([schema, place]) => isRecord(schema) && isIt(schema, place),
    )?.[0];
  }
}

function pointed(base: object, fragment: string): unknown {
  return unescapeUri(fragment)
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<unknown>(
      (parent, key) => Object.getOwnPropertyDescriptor(parent ?? {}, key)?.value,
      base,
    );
}
