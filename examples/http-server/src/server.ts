import { createServer, type IncomingMessage, type Server } from 'node:http';
import { TensorportError } from '@tensorport/core';
import type { Embedder } from './embedder.js';
import { RequestError } from './errors.js';

/** Tokenizing runs on the event loop, so this bounds a request's time there as well as its memory. */
const MAX_BODY_BYTES = 8192;

type Embed = Embedder['embed'];

interface Reply {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body: object;
}

/** Answers `POST /embed`, whose body is a text, with `{ embedding }` or `{ error }`. */
export function createEmbeddingServer(embed: Embed): Server {
  const server = createServer(async (request, response) => {
    // The request's own 'close' comes once its body is read, while the client is still waiting.
    const gone = new AbortController();
    response.once('close', () => gone.abort());

    const reply = await answer(request, embed, gone.signal).catch((error: unknown) =>
      gone.signal.aborted ? undefined : replyTo(error),
    );
    if (!reply) return;

    // Keeping the connection would hold up a shutdown, or mean reading a body that was refused.
    if (!server.listening || !request.complete) response.setHeader('connection', 'close');
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(`${JSON.stringify(reply.body)}\n`);
  });
  return server;
}

/** Stops listening and lets open requests finish. Those left after `graceMs` are cut, and so aborted. */
export async function shutDown(server: Server, graceMs: number): Promise<void> {
  const deadline = setTimeout(() => server.closeAllConnections(), graceMs);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(deadline);
}

async function answer(request: IncomingMessage, embed: Embed, signal: AbortSignal): Promise<Reply> {
  if (request.method !== 'POST' || request.url !== '/embed') {
    throw new RequestError(404, 'POST a text to /embed.');
  }
  return { status: 200, body: { embedding: await embed(await readText(request), signal) } };
}

async function readText(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  // Leaving the loop must not destroy the request, which would drop the refusal too.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) {
      throw new RequestError(413, `The body is too long. Send at most ${MAX_BODY_BYTES} bytes.`);
    }
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString('utf8');
  if (text.trim() === '') throw new RequestError(400, 'The body is empty. Send a text in UTF-8.');
  return text;
}

function replyTo(error: unknown): Reply {
  if (error instanceof RequestError) {
    return { status: error.status, body: { error: error.message } };
  }
  if (error instanceof TensorportError && error.code === 'LIMIT_EXCEEDED') {
    const body = { error: 'The server is busy. Try again.' };
    return { status: 503, headers: { 'retry-after': '1' }, body };
  }
  // Other messages may hold the server's paths, so only its log gets them.
  console.error(error);
  return { status: 500, body: { error: 'The server failed.' } };
}
