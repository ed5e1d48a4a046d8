// The saved form of an executable. docs/architecture.md describes the format.

import type { TensorSpec } from '../api.js';
import { inSlices, paced, SLICE_BYTES } from '../async/steps.js';
import type { Driver, DriverExecutable, Fingerprint } from '../driver.js';
import { quote, TensorportError } from '../errors.js';
import { allocateBytes } from '../host/arrays.js';
import { isSize } from '../shape.js';
import { digest } from './digest.js';

const MAGIC = Buffer.from('TPORTEXE');
const VERSION = 1;
const AT = { version: 8, checksum: 12, headerLength: 44, header: 48 } as const;
/** The header is parsed in one go, on the event loop. */
const MAX_HEADER_BYTES = 16 << 20;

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
  { backend, compiler }: Origin,
  saved: Uint8Array,
  signal: AbortSignal | undefined,
): Promise<Uint8Array> {
  const host = { backend, fingerprint: compiler?.fingerprint };
  return (await readEnvelope(saved, signal, host)).payload;
}

/**
 * Whether these are the first bytes of what `serialize` gives.
 * @public
 */
export function isEnvelope(head: Uint8Array): boolean {
  return MAGIC.equals(head.subarray(0, MAGIC.length));
}

/**
 * Checks that a saved executable is whole, and takes it apart. No runtime sees it. With a `host`,
 * such as a `DriverClient`, it also checks that the executable can run there.
 * @public
 */
export async function readEnvelope(
  saved: Uint8Array,
  signal: AbortSignal | undefined,
  host?: { readonly backend: string; readonly fingerprint: Fingerprint | undefined },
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
  const headerLength = bytes.readUInt32LE(AT.headerLength);
  const payloadAt = AT.header + headerLength;
  if (headerLength > MAX_HEADER_BYTES || payloadAt > bytes.length) {
    throw incompatible(`is damaged: it claims a header of ${headerLength} bytes`);
  }
  const header = parseHeader(bytes.subarray(AT.header, payloadAt));
  if (host) checkHost(header, host.backend, host.fingerprint);
  return { header, payload: saved.subarray(payloadAt) };
}

function parseHeader(json: Buffer): EnvelopeHeader {
  try {
    const header: EnvelopeHeader = JSON.parse(json.toString());
    if (hasForm(header)) return header;
  } catch {
    // Reported below, like a header of the wrong form.
  }
  throw incompatible('has a header that cannot be read');
}

function hasForm({ backend, runtime, features, parameters, outputs }: EnvelopeHeader): boolean {
  const isText = (value: unknown): boolean => typeof value === 'string';
  const isSpec = ({ name, dtype, shape }: TensorSpec): boolean =>
    isText(name) &&
    isText(dtype) &&
    Array.isArray(shape) &&
    shape.every((size) => isSize(size) || isText(size));
  return (
    [features, parameters, outputs].every(Array.isArray) &&
    [backend, runtime, ...features].every(isText) &&
    [...parameters, ...outputs].every(isSpec)
  );
}

function checkHost(header: EnvelopeHeader, backend: string, fingerprint?: Fingerprint): void {
  const { runtime, features = [] } = fingerprint ?? {};
  if (header.backend !== backend) {
    throw incompatible(
      `is for the backend ${header.backend}, but the client is ${backend}`,
      `Name that backend: createClient(${quote(header.backend)}).`,
    );
  }
  if (header.runtime !== runtime) {
    throw incompatible(`is for ${header.runtime}, but the client runs ${runtime}`);
  }
  const missing = header.features.filter((feature) => !features.includes(feature));
  if (missing.length > 0)
    throw incompatible(`needs ${missing.join(', ')}, which this device lacks`);
}

function incompatible(problem: string, fix = 'Compile the program again.'): TensorportError {
  return new TensorportError('INCOMPATIBLE_ARTIFACT', `the saved executable ${problem}.`, { fix });
}
