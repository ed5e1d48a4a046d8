// Prints, as JSON, the tables of ggml that the codings of GGUF's types look numbers up in.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fetchSdk, sdks } from '@tensorport/tooling';

const NAMES = [
  'iq1s_grid',
  'iq2s_grid',
  'iq2xs_grid',
  'iq2xxs_grid',
  'iq3s_grid',
  'iq3xxs_grid',
  'ksigns_iq2xs',
  'kvalues_fp4',
  'kvalues_iq4nl',
];

/** Each entry as a list. One that is wider than a byte holds several signed bytes, the lowest first. */
function tableIn(header: string, name: string): number[][] {
  const pattern = new RegExp(String.raw`TABLE_BEGIN\(u?int(\d+)_t, ${name}, \w+\)([^G]*)`);
  const [, bits, body] = pattern.exec(header) ?? [];
  const entries = body?.match(/-?\w+/g);
  if (!entries) throw new Error(`ggml-common.h has no table ${name}.`);
  if (bits === '8') return entries.map((entry) => [Number(entry)]);
  return entries.map((entry) => [
    ...new Int8Array(BigUint64Array.of(BigInt(entry)).buffer, 0, Number(bits) / 8),
  ]);
}

const header = await readFile(join(await fetchSdk(sdks.ggml), 'src/ggml-common.h'), 'utf8');
console.log(JSON.stringify(Object.fromEntries(NAMES.map((name) => [name, tableIn(header, name)]))));
