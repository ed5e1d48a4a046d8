import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { homeFolder, isOn, pathIn, variable } from '../environment.js';
import { notAHub, Refusal } from './advice.js';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const DEFAULT_TIMEOUT_SECONDS = 30;

interface RequestOptions {
  readonly method?: 'GET' | 'HEAD';
  readonly headers?: Readonly<Record<string, string>>;
  /** Gives a redirect that passes this test, and does not follow it. */
  readonly stopsAt?: (redirect: Response) => boolean;
}

/** Requests to the hub that the environment names, through the proxy that Node's own `fetch` ignores. */
export class Connection {
  readonly #endpoint = endpoint();
  readonly #dispatcher = dispatcher();

  constructor(
    private readonly token: string | undefined,
    readonly signal: AbortSignal,
  ) {}

  /** Only the hub's own origin is shown the token. */
  async request(
    path: string,
    { method, headers, stopsAt }: RequestOptions = {},
  ): Promise<Response> {
    let url = new URL(`${this.#endpoint}/${path}`);
    const { origin } = url;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const isTrusted = this.token && url.origin === origin;
      const response = await fetch(url, {
        method,
        headers: {
          ...headers,
          // `fetch` adds this itself to a request for a range.
          ...(!headers?.Range && { 'Accept-Encoding': 'identity' }),
          ...(isTrusted && { Authorization: `Bearer ${this.token}` }),
          'User-Agent': 'tensorport',
        },
        redirect: 'manual',
        dispatcher: this.#dispatcher,
        signal: this.signal,
      });
      if (!REDIRECTS.includes(response.status) || stopsAt?.(response)) return response;
      await discard(response);
      url = redirected(url, response.headers.get('Location'));
    }
    throw notAHub();
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}

export async function discard(response: Response): Promise<void> {
  await response.body?.cancel().catch(() => {});
}

export async function readToken(): Promise<string | undefined> {
  if (isOn('HF_HUB_DISABLE_IMPLICIT_TOKEN')) return undefined;
  const file = pathIn('HF_TOKEN_PATH') ?? join(homeFolder(), 'token');
  const given = variable('HF_TOKEN') ?? variable('HUGGING_FACE_HUB_TOKEN');
  const token = given ?? (await readFile(file, 'utf8').catch(() => '')).trim();
  if (/^[!-~]*$/.test(token)) return token || undefined;
  throw malformed(given ? 'HF_TOKEN' : file, 'one token, with no spaces');
}

function redirected(from: URL, location: string | null): URL {
  const to = location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (!to || to.username || to.password || ![from.protocol, 'https:'].includes(to.protocol)) {
    throw notAHub();
  }
  return to;
}

function endpoint(): string {
  const url = variable('HF_ENDPOINT') ?? 'https://huggingface.co';
  if (/^https?:\/\/[^@?#]+$/i.test(url) && URL.canParse(url)) return url.replace(/\/+$/, '');
  throw malformed('HF_ENDPOINT', 'a URL that starts with https:// and has no password');
}

function dispatcher(): EnvHttpProxyAgent {
  const seconds = Number(variable('HF_HUB_DOWNLOAD_TIMEOUT'));
  const timeout = Math.ceil(
    1000 * (seconds > 0 ? Math.min(seconds, 1e6) : DEFAULT_TIMEOUT_SECONDS),
  );
  try {
    return new EnvHttpProxyAgent({ headersTimeout: timeout, bodyTimeout: timeout });
  } catch {
    throw malformed('HTTPS_PROXY and HTTP_PROXY', 'URLs, such as http://proxy:3128');
  }
}

/** It leaves the value out, which may hold a secret. */
function malformed(name: string, expected: string): Refusal {
  const reason = `${name} must be ${expected}`;
  return new Refusal({ code: 'INVALID_ARGUMENT', reason, fix: 'Correct or unset it.' });
}
