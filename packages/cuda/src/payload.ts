import { invalidArgument, messageOf, TensorportError } from '@tensorport/core/backend';
import { type Declaration, declarationOf } from './declaration.js';
import type { Image } from './module.js';

const VERSION = 1;

/** What a saved executable holds inside core's envelope: a line of JSON, and then the image. */
interface Payload {
  readonly name: string;
  readonly declaration: Declaration;
  readonly image: Image;
}

export function writePayload({ name, declaration, image }: Payload): Uint8Array {
  const header = { version: VERSION, name, declaration, isText: typeof image === 'string' };
  return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), Buffer.from(image)]);
}

export function readPayload(payload: Uint8Array): Payload {
  const bytes = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  const end = bytes.indexOf('\n');
  try {
    const { version, name, declaration, isText } = JSON.parse(bytes.toString('utf8', 0, end));
    if (version !== VERSION) throw invalidArgument('its version', String(VERSION), version);
    if (typeof name !== 'string') throw invalidArgument("its kernel's name", 'a string', name);
    const image = bytes.subarray(end + 1);
    return { name, declaration: declarationOf(declaration), image: isText ? String(image) : image };
  } catch (cause) {
    const detail = `the saved executable's CUDA payload cannot be read: ${messageOf(cause)}`;
    const fix = 'Compile the program again.';
    throw new TensorportError('INCOMPATIBLE_ARTIFACT', detail, { cause, fix });
  }
}
