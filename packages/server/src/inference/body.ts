import type { Readable } from 'node:stream';
import { paced, type Steps } from '@tensorport/core/backend';
import type { FastifyRequest } from 'fastify';
import { checkCharset } from '../http/json.js';
import { Refusal } from '../http/refusal.js';

/** Says how much of a body is JSON. Binary data follows that. */
export const JSON_LENGTH_HEADER = 'inference-header-content-length';

/** Decoding it cannot pause. */
const MAX_JSON_BYTES = 16 << 20;

/** Takes a body of any type. Fastify's own reader joins its chunks with no pause. */
export async function readBody(request: FastifyRequest, payload: Readable): Promise<Buffer> {
  checkCharset(request);
  const { bodyLimit } = request.routeOptions;
  const stated = statedJsonLength(request);
  const checkLength = (length: number): void => {
    if (length > bodyLimit) throw new Refusal(413, `The body has more than ${bodyLimit} bytes.`);
    if (Math.min(length, stated ?? length) <= MAX_JSON_BYTES) return;
    throw new Refusal(
      413,
      `The JSON has more than ${MAX_JSON_BYTES} bytes. Send tensors in binary.`,
    );
  };
  checkLength(Number(request.headers['content-length'] ?? 0));
  return paced(join(await chunksOf(payload, checkLength)));
}

/** A body's JSON, and its binary data. */
export function splitBody(request: FastifyRequest): [json: Buffer, binary: Buffer] {
  const body = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
  const length = statedJsonLength(request) ?? body.length;
  if (length <= body.length) return [body.subarray(0, length), body.subarray(length)];
  throw new Refusal(
    400,
    `Inference-Header-Content-Length is more than the body's ${body.length} bytes.`,
  );
}

export function lengthOf(pieces: readonly Uint8Array[]): number {
  return pieces.reduce((sum, piece) => sum + piece.length, 0);
}

function statedJsonLength({ headers }: FastifyRequest): number | undefined {
  const stated = headers[JSON_LENGTH_HEADER];
  if (stated === undefined) return undefined;
  if (/^0*[1-9]\d*$/.test(`${stated}`)) return Number(stated);
  throw new Refusal(400, 'Inference-Header-Content-Length must be an integer from 1 up.');
}

/** After a refusal the rest is read and dropped, so that the client gets to read why. */
function chunksOf(payload: Readable, checkLength: (length: number) => void): Promise<Buffer[]> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const take = (chunk: Buffer): void => {
      length += chunk.length;
      try {
        checkLength(length);
        chunks.push(chunk);
      } catch (error) {
        chunks.length = 0;
        payload.off('data', take);
        reject(error);
      }
    };
    payload.on('data', take);
    payload.on('error', () => reject(new Refusal(400, 'The body is incomplete.')));
    payload.on('end', () => resolve(chunks.splice(0)));
  });
}

function* join(chunks: readonly Buffer[]): Steps<Buffer> {
  const whole = Buffer.allocUnsafe(lengthOf(chunks));
  let at = 0;
  for (const chunk of chunks) {
    at += chunk.copy(whole, at);
    yield;
  }
  return whole;
}
