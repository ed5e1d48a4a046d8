import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

export const weights = randomBytes(300_000);

/** Starts a server on a free local port for the length of a test, and records its requests. */
export async function serve(handler) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, requests, url: `http://127.0.0.1:${server.address().port}` };
}

/** Answers as a bare mirror does: ranges work, and there is no ETag. `send` writes the file. */
export function mirror(send = (response) => response.end(weights)) {
  return (request, response) => {
    if (request.headers.range !== 'bytes=0-0') return send(response);
    response.writeHead(206, { 'Content-Range': `bytes 0-0/${weights.length}` });
    response.end(weights.subarray(0, 1));
  };
}

/** Answers as the hub does for a large file: it describes the file, or redirects to its CDN. */
export function hub(cdnUrl) {
  return (request, response) => {
    if (!request.headers.accept?.includes('xet-fileinfo')) {
      return response.writeHead(302, { Location: `${cdnUrl}/blob` }).end();
    }
    response.writeHead(200, {
      'Content-Type': 'application/vnd.xet-fileinfo+json',
      'X-Linked-Size': weights.length,
      'X-Linked-ETag': '"abc"',
      'X-Xet-Hash': 'abc',
      Link: `<${cdnUrl}/auth>; rel="xet-auth", <${cdnUrl}/info>; rel="xet-reconstruction-info"`,
    });
    response.end('{}');
  };
}
