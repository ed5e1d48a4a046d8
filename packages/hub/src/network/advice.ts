// What each way of failing means to the caller.

import type { ErrorCode } from '@tensorport/core';
import { TensorportError } from '@tensorport/core';
import type { Response } from 'undici';

export interface Advice {
  readonly code: ErrorCode;
  readonly reason: string;
  readonly fix: string | undefined;
  /** The hub is out of reach, out of order or closed to us, so it has said nothing about the files. */
  readonly isOutage?: boolean;
}

/** A failure that we have found ourselves. */
export class Refusal extends Error {
  constructor(readonly advice: Advice) {
    super(advice.reason);
  }
}

const CONNECTION_FIX =
  'Check the connection and try again. HTTPS_PROXY names a proxy, and HF_ENDPOINT a mirror.';
const TOKEN_FIX = 'set HF_TOKEN to a valid token, or run `hf auth login`';

export function outage(reason: string, fix = CONNECTION_FIX): Refusal {
  return new Refusal({ code: 'NOT_FOUND', reason, fix, isOutage: true });
}

export function notFound(reason: string, fix: string): Refusal {
  return new Refusal({ code: 'NOT_FOUND', reason, fix });
}

export function notAHub(): Refusal {
  const fix = 'Check HF_ENDPOINT, and whether the network wants a login.';
  return outage("the answer is not a hub's", fix);
}

export function refusalOf({ status, headers }: Response): Refusal {
  const kind = headers.get('X-Error-Code');
  if (kind === 'GatedRepo') {
    return outage('the model is gated', `Accept its terms on its page, and ${TOKEN_FIX}.`);
  }
  if (kind === 'RevisionNotFound') {
    return outage('it has no such revision', 'Name one of its branches, tags or commits.');
  }
  // The hub hides private repositories by giving the same answer for those that do not exist.
  if (status === 401 || status === 403 || status === 404) {
    const reason = `it does not exist, or access was refused (HTTP ${status})`;
    return outage(reason, `Check the name. If it is private or gated, ${TOKEN_FIX}.`);
  }
  const fix = 'Try again later, or set HF_ENDPOINT to a mirror.';
  const code = status === 429 ? 'LIMIT_EXCEEDED' : 'NOT_FOUND';
  return new Refusal({ code, reason: `the server answered HTTP ${status}`, fix, isOutage: true });
}

export function adviceFor(error: unknown): Advice {
  if (error instanceof Refusal) return error.advice;
  if (error instanceof TensorportError) {
    return { code: error.code, reason: error.detail.replace(/\.$/, ''), fix: error.fix };
  }
  const { message, code = '', syscall } = rootCause(error);
  const cause = (message || code).trim().replace(/\.$/, '');
  if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)) {
    const fix = 'Make room, or set HF_HUB_CACHE to a folder that has some.';
    return { code: 'LIMIT_EXCEEDED', reason: `the disk is full (${cause})`, fix };
  }
  if (code === 'EMFILE' || code === 'ENFILE') {
    return { code: 'LIMIT_EXCEEDED', reason: cause, fix: 'Raise `ulimit -n`, and try again.' };
  }
  // A socket's error comes only as the cause of another.
  if (syscall !== undefined && rootCause(error) === error) {
    const fix = 'Set HF_HUB_CACHE to a folder that can.';
    return { code: 'INVALID_ARGUMENT', reason: `the cache cannot be written (${cause})`, fix };
  }
  if (/CERT|SIGNATURE/.test(code)) {
    const fix = "Set NODE_EXTRA_CA_CERTS to the file with your network's certificate authority.";
    return outage(`the server's certificate is not trusted (${cause})`, fix).advice;
  }
  return outage(`the connection failed (${cause})`).advice;
}

/** `fetch` says only "fetch failed", and keeps the reason in a chain of causes. */
function rootCause(error: unknown): NodeJS.ErrnoException {
  if (!(error instanceof Error)) return new Error(String(error));
  return error.cause instanceof Error ? rootCause(error.cause) : error;
}
