import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { InputError, runCommand } from '@tensorport/command-line';
import { Command, InvalidArgumentError } from 'commander';
import { loadEmbedder } from './embedder.js';
import { createEmbeddingServer, shutDown } from './server.js';

const HOST = '127.0.0.1';
const QUEUE_LIMIT = 64;
const GRACE_MS = 10_000;

async function serve({ port }: { port: number }): Promise<void> {
  await using embedder = await loadEmbedder(QUEUE_LIMIT);

  // Listening comes after the warm-up, so an open port means that the server is ready.
  const server = createEmbeddingServer(embedder.embed).listen(port, HOST);
  await once(server, 'listening').catch(({ message }: Error) => {
    throw new InputError(`${message}. Try another --port.`);
  });
  const stop = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  console.log(`Listening on http://${HOST}:${(server.address() as AddressInfo).port}/embed`);

  await stop;
  console.log('Finishing the open requests.');
  await shutDown(server, GRACE_MS);
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) {
    throw new InvalidArgumentError('Give a whole number up to 65535.');
  }
  return Number(text);
}

const program = new Command('http-server')
  .description('Serves text embeddings from MiniLM on this machine.')
  .option('--port <number>', 'the port, or 0 for any free one', parsePort, 8080)
  .action(serve);

await runCommand(program);
