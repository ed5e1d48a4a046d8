import { EnvHttpProxyAgent, type RequestInit, fetch as undiciFetch } from 'undici';
import { HubError } from './errors.js';

/** What the hub's client needs to reach the hub that the environment names. */
export interface Connection extends AsyncDisposable {
  readonly hubUrl: string;
  readonly accessToken: string | undefined;
  readonly fetch: typeof fetch;
}

/** Reads HF_ENDPOINT and HF_TOKEN, and the proxy variables that Node's own `fetch` ignores. */
export function connect(signal: AbortSignal | undefined): Connection {
  const hubUrl = endpoint();
  const accessToken = token();
  const dispatcher = new EnvHttpProxyAgent();
  return {
    hubUrl,
    accessToken,
    async fetch(url, init) {
      const request = { ...(init as RequestInit), dispatcher, signal };
      const { body, status, headers: given } = await undiciFetch(String(url), request);
      const headers = new Headers([...given]);
      // The client insists on an ETag that a download never uses, and some mirrors send none.
      if (!headers.has('ETag')) headers.set('ETag', '"none"');
      return new Response(body, { status, headers });
    },
    [Symbol.asyncDispose]: () => dispatcher.destroy(),
  };
}

function endpoint(): string {
  const url = process.env.HF_ENDPOINT?.trim() || 'https://huggingface.co';
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new HubError(`HF_ENDPOINT must be a URL that starts with https://, but is "${url}".`);
  }
  return url.replace(/\/+$/, '');
}

function token(): string | undefined {
  const value = process.env.HF_TOKEN?.trim() || undefined;
  if (value !== undefined && !/^hf_\S+$/.test(value)) {
    throw new HubError(
      'HF_TOKEN is not a hub token, which starts with "hf_". Correct or unset it.',
    );
  }
  return value;
}
