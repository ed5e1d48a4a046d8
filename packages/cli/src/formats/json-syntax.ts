import { blocking } from '@tensorport/core/backend';
import { type Json, parseJsonText } from '@tensorport/onnx/tools';
import { refusal, type Source } from './source.js';

export type { Json };

/** It keeps what is parsed within the heap. */
const MAX_BYTES = 64 << 20;
const USE_BINARY = { code: 'LIMIT_EXCEEDED', fix: 'Use .npy or safetensors.' } as const;

export function parseJson(source: Source): Json {
  if (source.bytes.length > MAX_BYTES) {
    throw refusal(
      source,
      `has ${source.bytes.length} bytes, but JSON may have ${MAX_BYTES}`,
      USE_BINARY,
    );
  }
  return blocking(
    parseJsonText(decode(source), (problem, limit) =>
      refusal(source, problem, limit === 'size' ? USE_BINARY : { code: limit && 'LIMIT_EXCEEDED' }),
    ),
  );
}

/** Windows PowerShell writes UTF-16. A decoder drops the byte-order mark. */
function decode(source: Source): string {
  const mark = source.bytes.toString('hex', 0, 2);
  const isWide = mark === 'fffe' || mark === 'feff';
  try {
    const bytes = mark === 'feff' ? Buffer.from(source.bytes).swap16() : source.bytes;
    return new TextDecoder(isWide ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw refusal(source, 'is not .npy, safetensors, or JSON in UTF-8 or UTF-16');
  }
}
