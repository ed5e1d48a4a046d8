// What a saved executable holds: a version as four bytes, and then the program's JSON.

import { TensorportError } from '@tensorport/core/backend';

const VERSION = 1;
const VERSION_BYTES = 4;

export function writePayload(source: string): Uint8Array {
  const payload = Buffer.alloc(VERSION_BYTES + Buffer.byteLength(source));
  payload.writeUInt32LE(VERSION);
  payload.write(source, VERSION_BYTES);
  return payload;
}

/** The bytes of the program. */
export function readPayload(payload: Uint8Array): Uint8Array {
  const bytes = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  const version = bytes.length < VERSION_BYTES ? 0 : bytes.readUInt32LE();
  if (version === VERSION) return payload.subarray(VERSION_BYTES);
  throw new TensorportError(
    'INCOMPATIBLE_ARTIFACT',
    `the saved executable has steps of version ${version}, but this release reads ${VERSION}.`,
    { fix: 'Compile the program again.' },
  );
}
