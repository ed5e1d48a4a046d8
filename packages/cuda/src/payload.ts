import { messageOf, TensorportError } from '@tensorport/core/backend';
import { type Declaration, declarationOf } from './declaration.js';
import type { Image } from './module.js';

/** What a saved executable holds: a line of JSON, and then the image. */
interface Payload {
  readonly name: string;
  readonly declaration: Declaration;
  readonly image: Image;
}

export function encodePayload({ name, declaration, image }: Payload): Uint8Array {
  const header = JSON.stringify({ name, declaration, isText: typeof image === 'string' });
  return Buffer.concat([Buffer.from(`${header}\n`), Buffer.from(image)]);
}

export function decodePayload(payload: Uint8Array): Payload {
  const bytes = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  const end = bytes.indexOf('\n');
  try {
    const { name, declaration, isText } = JSON.parse(bytes.toString('utf8', 0, end));
    const image = bytes.subarray(end + 1);
    return { name, declaration: declarationOf(declaration), image: isText ? String(image) : image };
  } catch (cause) {
    const detail = `the executable's declaration is unreadable: ${messageOf(cause)}`;
    throw new TensorportError('INCOMPATIBLE_ARTIFACT', detail, { cause, fix: 'Compile it again.' });
  }
}
