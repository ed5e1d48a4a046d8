import { HubApiError, InvalidApiResponseFormatError } from '@huggingface/hub';
import { HubError } from './errors.js';

const CONNECTION_FIX =
  'Check the connection and try again. HTTPS_PROXY names a proxy, and HF_ENDPOINT a mirror.';

/** Why a download failed and what to do about it, in two or three sentences. */
export function adviceFor(error: unknown): string {
  if (error instanceof HubError) return error.message;
  if (error instanceof HubApiError) return adviceForStatus(error.statusCode);
  if (error instanceof InvalidApiResponseFormatError) {
    return "The answer is not a hub's. Check HF_ENDPOINT, and whether the network wants a login.";
  }
  const { message, code = '', path } = rootCause(error);
  const cause = (message || code).trim().replace(/\.$/, '');
  if (path !== undefined || code === 'ENOSPC' || code === 'EDQUOT') {
    return `The cache cannot be written (${cause}). Set TENSORPORT_MODEL_CACHE to a writable folder with room.`;
  }
  if (/CERT|SIGNATURE/.test(code)) {
    return `The server's certificate is not trusted (${cause}). Set NODE_EXTRA_CA_CERTS to the file with your network's certificate authority.`;
  }
  return `The connection failed (${cause}). ${CONNECTION_FIX}`;
}

function adviceForStatus(status: number): string {
  // The hub hides private repositories by giving the same answer for those that do not exist.
  if (status === 401 || status === 403) {
    return `Access was refused (HTTP ${status}). Check the repository's name, and set HF_TOKEN to a valid token if it is private or gated.`;
  }
  if (status === 404) return 'There is no such file (HTTP 404). Check both names.';
  return `The server answered HTTP ${status}. Try again later, or set HF_ENDPOINT to a mirror.`;
}

/** `fetch` says only "fetch failed", and keeps the reason in a chain of causes. */
function rootCause(error: unknown): NodeJS.ErrnoException {
  if (!(error instanceof Error)) return new Error(String(error));
  return error.cause instanceof Error ? rootCause(error.cause) : error;
}
