import { InvalidArgumentError, Option } from 'commander';
import { integerUpTo, repeated, seconds } from './options.js';

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be an integer from 0 to 65535.');
}

function count(flags: string, description: string): Option {
  return new Option(flags, description).argParser(integerUpTo(Number.MAX_SAFE_INTEGER));
}

function list(flags: string, description: string): Option {
  return new Option(flags, `${description} (repeatable)`).argParser(repeated(String));
}

/** The options that only `serve` has. Their defaults are the server's own. */
export function servingOptions(): Option[] {
  return [
    new Option('--host <address>', 'where to listen (default: 127.0.0.1)'),
    new Option('--port <number>', '0 takes a free one (default: 8000)').argParser(port),
    new Option('--api-key <key>', 'what requests must send as a bearer token').env(
      'TENSORPORT_API_KEY',
    ),
    new Option('--allow-no-key', 'listen beyond loopback with no API key'),
    list('--allow-host <name>', 'a name that Host may have, or *'),
    list('--allow-origin <origin>', 'a web origin that may call, or *'),
    count('--context <count>', 'the most tokens of a prompt and its reply'),
    count('--cache-bytes <bytes>', "the budget of each generator's cache"),
    count('--max-tokens <count>', 'the longest reply'),
    count('--queue-limit <count>', 'unfinished requests for each model (default: 512)'),
    count('--input-limit <count>', 'texts in one request (default: 2048)'),
    count('--body-limit <bytes>', 'the longest body (default: 4 MiB)'),
    count('--tensor-body-limit <bytes>', 'the longest body under /v2 (default: 64 MiB)'),
    new Option(
      '--request-timeout <seconds>',
      'for a slow sender or reader (default: 30)',
    ).argParser(seconds),
    new Option(
      '--shutdown-delay <seconds>',
      'go on serving, unready, after a signal (default: 0)',
    ).argParser(seconds),
  ];
}
