// Reads and writes JSON without holding up other requests.

import { isUtf8 } from 'node:buffer';
import { Readable } from 'node:stream';
import { giveWay, paced, type Steps } from '@tensorport/core/backend';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from './refusal.js';

export const JSON_TYPE = 'application/json; charset=utf-8';

/** `JSON.parse` cannot pause, and its time goes by these counts more than by bytes. */
const MOST_VALUES = 1 << 19;
const MOST_MEMBERS = 1 << 16;
const MOST_DEPTH = 128;
const PART_LENGTH = 1 << 16;

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,[]{}');

/** Refuses a body that is compressed. */
export function checkEncoding({ headers }: FastifyRequest): void {
  const { 'content-encoding': content = '', 'transfer-encoding': transfer = '' } = headers;
  if (/^(identity)?$/i.test(content) && /^(chunked)?$/i.test(transfer)) return;
  throw new Refusal(415, 'A compressed body is not supported.');
}

export function checkCharset({ headers }: FastifyRequest): void {
  if (!/;\s*charset\s*=(?!\s*"?utf-?8"?\s*(;|$))/i.test(headers['content-type'] ?? '')) return;
  throw new Refusal(415, 'The only charset is UTF-8.');
}

export async function parseJson(bytes: Buffer, mostValues = MOST_VALUES): Promise<unknown> {
  if (!isUtf8(bytes)) throw new Refusal(400, 'The body is not valid UTF-8.');
  // So few bytes can pass no limit.
  if (bytes.length > 2 * MOST_DEPTH) await paced(checkCounts(bytes, mostValues));
  const text = bytes.toString();
  try {
    return JSON.parse(text.startsWith('\uFEFF') ? text.slice(1) : text);
  } catch {
    throw new Refusal(400, 'The body is not valid JSON.');
  }
}

function* checkCounts(bytes: Buffer, mostValues: number): Steps<void> {
  const counts: Counts = { at: 0, isInString: false, values: 0, members: 0, depth: 0, deepest: 0 };
  while (counts.at < bytes.length) {
    count(bytes, Math.min(counts.at + PART_LENGTH, bytes.length), counts);
    if (counts.deepest > MOST_DEPTH) {
      throw new Refusal(400, `The JSON is nested more than ${MOST_DEPTH} deep.`);
    }
    if (counts.values > mostValues || counts.members > MOST_MEMBERS) {
      const most = `${mostValues} values, or ${MOST_MEMBERS} arrays, objects and strings`;
      throw new Refusal(413, `The JSON has more than ${most}.`);
    }
    yield;
  }
}

interface Counts {
  at: number;
  isInString: boolean;
  values: number;
  /** Arrays, objects and strings, each of which is an allocation. */
  members: number;
  depth: number;
  deepest: number;
}

function count(bytes: Buffer, end: number, counts: Counts): void {
  for (; counts.at < end; counts.at++) {
    const byte = bytes[counts.at];
    if (byte === QUOTE) {
      counts.isInString = !counts.isInString;
      if (counts.isInString) counts.members++;
    } else if (byte === BACKSLASH) counts.at++;
    else if (counts.isInString) continue;
    else if (byte === COMMA) counts.values++;
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) counts.depth--;
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      counts.members++;
      counts.deepest = Math.max(counts.deepest, ++counts.depth);
    }
  }
}

/** Sends `value` as fast as it is read. What lies `depth` levels down is encoded in one go. */
export function sendJson(reply: FastifyReply, value: object, depth: number): FastifyReply {
  const body = depth === 0 ? JSON.stringify(value) : streamOf(inParts(textsOf(value, depth)));
  return reply.type(JSON_TYPE).send(body);
}

/** It takes the next text only when there is room, so a stalled reader costs little memory. */
export function streamOf(texts: AsyncIterable<string>): Readable {
  return Readable.from(texts, { objectMode: false });
}

async function* inParts(texts: Iterable<string>): AsyncGenerator<string> {
  let part = '';
  for (const text of texts) {
    part += text;
    if (part.length < PART_LENGTH) continue;
    yield part;
    part = '';
    await giveWay();
  }
  yield part;
}

function* textsOf(value: unknown, depth: number): Generator<string> {
  if (depth === 0 || typeof value !== 'object' || value === null || 'toJSON' in value) {
    yield JSON.stringify(value);
    return;
  }
  const isArray = Array.isArray(value);
  let separator = '';
  yield isArray ? '[' : '{';
  for (const [key, member] of isArray ? value.entries() : Object.entries(value)) {
    if (member === undefined) continue;
    yield isArray ? separator : `${separator}${JSON.stringify(key)}:`;
    yield* textsOf(member, depth - 1);
    separator = ',';
  }
  yield isArray ? ']' : '}';
}
