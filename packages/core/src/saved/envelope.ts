// The saved form of an executable. docs/architecture.md describes the format.

import type { TensorSpec } from '../api.js';
import { inSlices, paced, SLICE_BYTES } from '../async/steps.js';
import type { Driver, DriverExecutable } from '../driver.js';
import { TensorportError } from '../errors.js';
import { allocateBytes } from '../host/arrays.js';
import { digest } from './digest.js';

const MAGIC = Buffer.from('TPORTEXE');
const VERSION = 1;
const AT = { version: 8, checksum: 12, headerLength: 44, header: 48 } as const;

/**
 * What a saved executable says of itself.
 * @public
 */
export interface EnvelopeHeader {
  readonly backend: string;
  readonly runtime: string;
  readonly features: readonly string[];
  readonly parameters: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
}

/** What an envelope needs to know of a driver. */
export type Origin = Pick<Driver, 'backend'> & {
  readonly compiler?: Pick<NonNullable<Driver['compiler']>, 'fingerprint'>;
};

export async function seal(
  { backend, compiler }: Origin,
  executable: Pick<DriverExecutable<unknown>, 'parameters' | 'outputs' | 'features' | 'serialize'>,
  signal: AbortSignal | undefined,
): Promise<Uint8Array> {
  const { runtime = '', features: own = [] } = compiler?.fingerprint ?? {};
  const { parameters, outputs, features = own } = executable;
  const header: EnvelopeHeader = { backend, runtime, features, parameters, outputs };
  const json = Buffer.from(JSON.stringify(header));
  const payload = await executable.serialize();

  const payloadAt = AT.header + json.length;
  const saved = allocateBytes(payloadAt + payload.length);
  const fields = Buffer.from(saved.buffer);
  saved.set(MAGIC);
  fields.writeUInt32LE(VERSION, AT.version);
  fields.writeUInt32LE(json.length, AT.headerLength);
  saved.set(json, AT.header);
  const copy = (start: number, end: number): void =>
    saved.set(payload.subarray(start, end), payloadAt + start);
  await paced(inSlices(payload.length, SLICE_BYTES, copy), signal);
  saved.set(await paced(digest([saved.subarray(AT.headerLength)]), signal), AT.checksum);
  return saved;
}

/** Returns the driver's own bytes, once it is certain that they are whole and can run here. */
export async function unseal(
  origin: Origin,
  saved: Uint8Array,
  signal: AbortSignal | undefined,
): Promise<Uint8Array> {
  const { header, payload } = await readEnvelope(saved, signal);
  checkOrigin(header, origin);
  return payload;
}

/**
 * Whether these are the first bytes of what `serialize` gives.
 * @public
 */
export function isEnvelope(head: Uint8Array): boolean {
  return MAGIC.equals(head.subarray(0, MAGIC.length));
}

/**
 * Checks that a saved executable is whole, and takes it apart. No runtime sees it.
 * @public
 */
export async function readEnvelope(
  saved: Uint8Array,
  signal: AbortSignal | undefined,
): Promise<{ header: EnvelopeHeader; payload: Uint8Array }> {
  const bytes = Buffer.from(saved.buffer, saved.byteOffset, saved.length);
  if (bytes.length < AT.header || !isEnvelope(bytes)) {
    throw incompatible(`lacks the header that serialize() writes (${bytes.length} bytes)`);
  }
  const version = bytes.readUInt32LE(AT.version);
  if (version !== VERSION) {
    throw incompatible(`has format version ${version}, but this release reads ${VERSION}`);
  }
  // A runtime trusts these bytes: one flipped bit in them can end the process.
  const checksum = await paced(digest([bytes.subarray(AT.headerLength)]), signal);
  if (!checksum.equals(bytes.subarray(AT.checksum, AT.headerLength))) {
    throw incompatible('is damaged or cut short: its checksum does not match');
  }
  const payloadAt = AT.header + bytes.readUInt32LE(AT.headerLength);
  const header = parseHeader(bytes.subarray(AT.header, payloadAt));
  return { header, payload: saved.subarray(payloadAt) };
}

function parseHeader(json: Buffer): EnvelopeHeader {
  try {
    const header: EnvelopeHeader = JSON.parse(json.toString());
    const shapes = [...header.parameters, ...header.outputs].map(({ shape }) => shape);
    if ([header.features, ...shapes].every(Array.isArray)) return header;
  } catch {
    // Reported below, like a header of the wrong form.
  }
  throw incompatible('has a header that cannot be read');
}

function checkOrigin(header: EnvelopeHeader, { backend, compiler }: Origin): void {
  const { runtime, features = [] } = compiler?.fingerprint ?? {};
  if (header.backend !== backend) {
    throw incompatible(`is for the backend ${header.backend}, but the client is ${backend}`);
  }
  if (header.runtime !== runtime) {
    throw incompatible(`is for ${header.runtime}, but the client runs ${runtime}`);
  }
  const missing = header.features.filter((feature) => !features.includes(feature));
  if (missing.length > 0)
    throw incompatible(`needs ${missing.join(', ')}, which this device lacks`);
}

function incompatible(problem: string): TensorportError {
  return new TensorportError('INCOMPATIBLE_ARTIFACT', `the saved executable ${problem}.`, {
    fix: 'Compile the program again.',
  });
}
