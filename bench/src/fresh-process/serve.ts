// A server with one side's embedder. It answers each line on stdin with its port, and ends with stdin.

import { createInterface } from 'node:readline';
import { createServer } from '@tensorport/server';
import type { Embedder } from '@tensorport/tasks';
import type { Side } from '../sides/session.js';

export interface ServeJob {
  readonly side: Side;
  /** What requests call the model. */
  readonly name: string;
  readonly folder: string;
  readonly backend?: string | undefined;
}

async function open({ side, folder, backend }: ServeJob): Promise<Embedder> {
  if (side === 'peer') {
    const { openPeerEmbedder } = await import('../sides/peer-embedder.js');
    // The route of embeddings never asks for its client.
    return (await openPeerEmbedder(folder)) as Embedder;
  }
  const { createClient } = await import('@tensorport/core');
  const { loadEmbedder } = await import('@tensorport/tasks');
  return loadEmbedder(folder, { client: await createClient(backend), file: 'onnx/model.onnx' });
}

const job = JSON.parse(process.argv[2] as string) as ServeJob;
await using model = await open(job);
await using server = await createServer([{ name: job.name, task: 'embed', model }], { port: 0 });
const port = Number(new URL(server.url).port);
for await (const _ of createInterface(process.stdin)) console.log(JSON.stringify({ port }));
