import { type ErrorCode, TensorportError } from '@tensorport/core';

/** An error that a client may read. Each protocol gives it its own form. */
export class Refusal extends Error {
  readonly status: number;
  /** One of OpenAI's, such as `model_not_found`. */
  readonly code: string | undefined;
  /** The field of the request that is at fault. */
  readonly param: string | undefined;

  constructor(status: number, message: string, about: { code?: string; param?: string } = {}) {
    super(message);
    this.status = status;
    this.code = about.code;
    this.param = about.param;
  }
}

const REQUEST_FAULTS: readonly ErrorCode[] = ['INVALID_ARGUMENT', 'UNSUPPORTED', 'LIMIT_EXCEEDED'];

/** Gives nothing for a fault of the server, whose message is not for clients. */
export function refusalOf(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof TensorportError) return fromModel(error);
  const { statusCode = 500, code, message } = Object(error);
  if (statusCode < 400 || statusCode >= 500) return undefined;
  if (statusCode === 415) return new Refusal(415, 'Send JSON, as Content-Type: application/json.');
  return new Refusal(statusCode, code?.startsWith('FST_') ? message : 'The request is malformed.');
}

function fromModel({ code, detail, cause }: TensorportError): Refusal | undefined {
  if (code === 'OUT_OF_MEMORY') return new Refusal(503, 'The server has too little memory free.');
  const isOfSystem = 'errno' in Object(cause);
  if (isOfSystem || !REQUEST_FAULTS.includes(code)) return undefined;
  if (code !== 'LIMIT_EXCEEDED') return new Refusal(400, detail);
  // One code stands for every limit, so only the wording tells a full queue from a long prompt.
  if (/^the \w+ has \d+ unfinished /.test(detail)) return busy();
  const isPrompt = detail.startsWith('the prompt has ');
  return new Refusal(400, detail, isPrompt ? { code: 'context_length_exceeded' } : {});
}

export function busy(): Refusal {
  return new Refusal(429, 'The queue is full. Try again.', { code: 'rate_limit_exceeded' });
}
