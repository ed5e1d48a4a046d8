import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import { TensorportError } from '@tensorport/core';
import { checkOptionNames, invalidArgument, quote } from '@tensorport/core/backend';
import * as v from 'valibot';
import type { ServerOptions } from './api.js';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

function text(pattern: RegExp, expected: string): v.GenericSchema<string> {
  return v.pipe(v.string(expected), v.regex(pattern, expected));
}

function numberThat(test: (given: number) => boolean, expected: string): v.GenericSchema<number> {
  return v.pipe(v.number(expected), v.check(test, expected));
}

const COUNT = numberThat(
  (count) => Number.isSafeInteger(count) && count > 0,
  'an integer from 1 up',
);
const PORT = numberThat((port) => port === (port & 0xffff), 'an integer from 0 to 65535');
const TIMEOUT = numberThat((time) => time > 0 && time <= 86_400, 'above 0, and at most 86400');
const DELAY = numberThat((time) => time >= 0 && time <= 86_400, 'from 0 to 86400');
const HOST = text(/^(\*|[\w.-]+|\[[\da-f:.]+\])$/i, 'a name with no port, or *');
const ORIGIN = text(/^(\*|null|[\w+.-]+:\/\/[^/\s]+)$/, 'like https://app.example, or *');

const OPTIONS = v.object({
  host: v.optional(text(/^\S+$/, 'a name or an address'), '127.0.0.1'),
  port: v.optional(PORT, 8000),
  apiKey: v.optional(v.string('a string')),
  allowNoKey: v.optional(v.boolean('a boolean'), false),
  allowedHosts: v.optional(v.array(HOST, 'an array'), []),
  allowedOrigins: v.optional(v.array(ORIGIN, 'an array'), []),
  bodyLimit: v.optional(COUNT, 4 << 20),
  tensorBodyLimit: v.optional(COUNT, 64 << 20),
  inputLimit: v.optional(COUNT, 2048),
  queueLimit: v.optional(COUNT, 512),
  maxTokens: v.optional(COUNT, Number.MAX_SAFE_INTEGER),
  requestTimeout: v.optional(TIMEOUT, 30),
  shutdownDelay: v.optional(DELAY, 0),
  onError: v.optional(v.function('a function')),
});

/** Checked options with their defaults, and the address that `host` stands for. */
export type Settings = v.InferOutput<typeof OPTIONS> & { readonly address: string };

export async function settle(options: ServerOptions): Promise<Settings> {
  checkOptionNames(options, Object.keys(OPTIONS.entries), 'the server');
  const parsed = v.safeParse(OPTIONS, options, { abortEarly: true });
  if (!parsed.success) {
    const [issue] = parsed.issues;
    throw invalidArgument(v.getDotPath(issue) ?? 'options', issue.message, issue.input);
  }
  const { host, apiKey, allowNoKey } = parsed.output;
  // An empty key is most often a variable that was not set, and must not open the server.
  if (apiKey !== undefined && !/^[!-~]+$/.test(apiKey)) {
    const detail = 'the API key must be one or more ASCII characters, with no blank.';
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  const address = await addressOf(host);
  if (!isLoopback(address) && apiKey === undefined && !allowNoKey) {
    throw new TensorportError('INVALID_ARGUMENT', `other machines can reach ${quote(host)}.`, {
      fix: 'Give an API key (--api-key, apiKey), or let anyone in (--allow-no-key, allowNoKey).',
    });
  }
  return { ...parsed.output, address };
}

export function isLoopback(address: string): boolean {
  const version = isIP(address);
  return version !== 0 && LOOPBACK.check(address, version === 4 ? 'ipv4' : 'ipv6');
}

async function addressOf(host: string): Promise<string> {
  // Every client tries this one, and only some try ::1.
  if (host === 'localhost') return '127.0.0.1';
  try {
    return (await lookup(host.replace(/^\[(.*)\]$/, '$1'))).address;
  } catch (cause) {
    throw new TensorportError('INVALID_ARGUMENT', `${quote(host)} has no address.`, { cause });
  }
}
