// It shares the cores with the server that it measures, so it writes ready bytes to plain sockets, and parses nothing
// but each response's length.

import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { BenchError } from '../errors.js';

/** The bytes of a POST of JSON to a server on loopback. */
export function postOf(path: string, body: object): Buffer {
  const json = JSON.stringify(body);
  const head = `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json`;
  return Buffer.from(`${head}\r\nContent-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`);
}

/** Sends the requests over `count` connections, each of which waits for one answer before it asks again. */
export async function sendAll(
  port: number,
  count: number,
  requests: readonly Buffer[],
): Promise<{ milliseconds: number; bodies: Buffer[] }> {
  const sockets = Array.from({ length: count }, () =>
    connect({ port, host: '127.0.0.1', noDelay: true }),
  );
  try {
    await Promise.all(sockets.map((socket) => once(socket, 'connect')));
    const bodies: Buffer[] = [];
    const waiting = requests.entries();
    const start = performance.now();
    await Promise.all(sockets.map((socket) => converse(socket, waiting, bodies)));
    return { milliseconds: performance.now() - start, bodies };
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}

function converse(
  socket: Socket,
  waiting: Iterator<[number, Buffer]>,
  bodies: Buffer[],
): Promise<void> {
  return new Promise((resolve, reject) => {
    let index = 0;
    let received: Buffer | undefined;
    const ask = (): void => {
      const next = waiting.next();
      if (next.done) {
        resolve();
        return;
      }
      [index, received] = [next.value[0], undefined];
      socket.write(next.value[1]);
    };
    socket.on('data', (chunk: Buffer) => {
      received = received ? Buffer.concat([received, chunk]) : chunk;
      const start = received.indexOf('\r\n\r\n') + 4;
      if (start < 4) return;
      const head = received.toString('latin1', 0, start);
      const length = /^HTTP\/1.1 200 .*content-length: (\d+)/is.exec(head)?.[1];
      if (!length) return reject(new BenchError(`The server answered ${received}`));
      if (received.length < start + Number(length)) return;
      bodies[index] = received.subarray(start);
      ask();
    });
    socket.on('error', reject);
    socket.on('close', () => reject(new BenchError('The server closed a connection.')));
    ask();
  });
}
