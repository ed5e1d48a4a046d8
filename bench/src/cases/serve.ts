import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { fetchModelFolder } from '@tensorport/hub';
import { checkAgreement } from '../agreement.js';
import type { Case } from '../case.js';
import type { ServeJob } from '../fresh-process/serve.js';
import { alternate, figuresOf, LONG_TURN_ROUNDS } from '../rounds.js';
import { type ChildPeer, childPeer } from '../sides/child.js';
import { postOf, sendAll } from '../sides/connections.js';
import type { Outputs } from '../sides/session.js';
import { uniform } from '../statistics.js';

const CONNECTIONS = 64;
const REQUESTS = 1024;
const MODEL = 'minilm';
const FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'onnx/model.onnx'];
const WORDS =
  `how what where why does is the a of for in to best cheap near train ticket weather tomorrow recipe
  sourdough bread repair bicycle brakes population Portugal symptoms influenza mortgage rates photosynthesis
  install printer driver history Roman empire convert miles kilometres opening hours museum`.split(
    /\s+/,
  );

type Server = ChildPeer<object, { readonly port: number }>;

/** The time of a turn over its requests, which is the inverse of embeddings a second. */
export const serve: Case = {
  name: 'serve',
  description: `MiniLM behind /v1/embeddings, with one short query on each of ${CONNECTIONS} connections`,
  async *measure({ rounds, backend }) {
    const folder = await fetchModelFolder('Xenova/all-MiniLM-L6-v2', FILES);
    using ours = start({ side: 'ours', name: MODEL, folder, backend });
    using peer = start({ side: 'peer', name: MODEL, folder });
    const draw = uniform(1);
    // Each round has other queries, and both sides have the same.
    const batches = Array.from({ length: 1 + Math.min(rounds, LONG_TURN_ROUNDS) }, () =>
      queries(draw),
    );
    const turnsOf = (server: Server) => {
      const left = [...batches];
      return () => takeTurn(server, left.pop() as Buffer[]);
    };
    const sides = { ours: turnsOf(ours), peer: turnsOf(peer) };
    await alternate(1, sides);
    const turns = await alternate(batches.length - 1, sides);
    const name = `Server, a query's embedding among ${CONNECTIONS} connections`;
    const differences = turns.ours.map(({ vectors }, round) =>
      checkAgreement(name, vectors, turns.peer[round]?.vectors ?? {}),
    );
    yield {
      name,
      unit: 'ms',
      summary: 'median',
      ...figuresOf(turns, 'milliseconds'),
      goal: { of: 'ratio', atMost: 0.5 },
      difference: Math.max(...differences),
      note: 'The peer has the same routes, and one run for each request',
    };
  },
};

function start(job: ServeJob): Server {
  const script = fileURLToPath(new URL('../fresh-process/serve.js', import.meta.url));
  const child = spawn(process.execPath, [script, JSON.stringify(job)], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  return childPeer(`The server (${job.side})`, child);
}

/** They ask for base64, as OpenAI's clients do. */
function queries(draw: (least: number, most: number) => number): Buffer[] {
  return Array.from({ length: REQUESTS }, () => {
    const input = Array.from({ length: draw(3, 12) }, () => WORDS[draw(0, WORDS.length - 1)]).join(
      ' ',
    );
    return postOf('/v1/embeddings', { model: MODEL, input, encoding_format: 'base64' });
  });
}

async function takeTurn(
  server: Server,
  requests: readonly Buffer[],
): Promise<{ milliseconds: number; vectors: Outputs }> {
  const { port } = await server.takeTurn({});
  const { milliseconds, bodies } = await sendAll(port, CONNECTIONS, requests);
  const vectors = bodies.map((body, index) => {
    const bytes = Buffer.from(JSON.parse(body.toString()).data[0].embedding, 'base64');
    const data = new Float32Array(Uint8Array.from(bytes).buffer);
    return [`query ${index}`, { shape: [data.length], data }];
  });
  return { milliseconds: milliseconds / requests.length, vectors: Object.fromEntries(vectors) };
}
