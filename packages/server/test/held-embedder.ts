// A server around an embedder that a test holds up, and raw connections to it.

import { once } from 'node:events';
import { connect } from 'node:net';
import { abortable } from '@tensorport/core/backend';
import { onTestFinished } from 'vitest';
import { createServer } from '../src/server.js';

/** Each vector is filled with its text's length. A text that starts with `wait` is held until `release`. */
export async function startHeld(options = {}, { dimensions = 2, failure = undefined } = {}) {
  const calls = [];
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const model = {
    dimensions,
    maxLength: 8,
    async embed(texts, { signal }) {
      calls.push({ texts, signal });
      if (failure) throw failure;
      if (String(texts[0]).startsWith('wait')) await abortable(released, signal);
      const vectors = texts.map(({ length }) => new Float32Array(dimensions).fill(length));
      return Object.assign(vectors, { truncated: [], tokenCount: texts.length });
    },
  };
  const served = { name: 'held', task: 'embed', model, path: '/srv/private/held' };
  const server = await createServer([served], { port: 0, ...options });
  onTestFinished(() => {
    release();
    return server.close();
  });
  const post = (body, headers = {}) =>
    fetch(`${server.url}/v1/embeddings`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: body.input ? JSON.stringify({ model: 'held', ...body }) : body,
    });
  const metrics = async () => (await fetch(`${server.url}/metrics`)).text();
  return { server, calls, release, post, metrics };
}

export async function open({ url }) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  socket.on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

export function rawEmbedding(input) {
  const body = JSON.stringify({ model: 'held', input });
  const headers = `Host: localhost\r\nContent-Type: application/json\r\nContent-Length: ${body.length}`;
  return `POST /v1/embeddings HTTP/1.1\r\n${headers}\r\n\r\n${body}`;
}
