// OpenAI's API, and the routes for ranking and classifying that are usually served beside it.

import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { ServedModel } from '../api.js';
import { checkCharset, parseJson } from '../http/json.js';
import type { Service } from '../service.js';
import { chat } from './chat.js';
import { complete } from './completions.js';
import { embed } from './embeddings.js';
import { classify, rerank } from './scores.js';

export function openAiRoutes(app: FastifyInstance, service: Service): void {
  const created = Math.floor(Date.now() / 1000);
  const describe = ({ name, task }: ServedModel): object => ({
    id: name,
    object: 'model',
    created,
    owned_by: 'tensorport',
    task,
  });
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, readBody);
  app.get('/models', async () => ({ object: 'list', data: service.models.map(describe) }));
  // A name on the hub has a slash, which only some clients escape.
  app.get<{ Params: { '*': string } }>('/models/*', async ({ params }) =>
    describe(service.find(params['*'])),
  );
  app.post('/embeddings', (request, reply) => embed(service, request, reply));
  app.post('/rerank', (request, reply) => rerank(service, request, reply));
  app.post('/classify', (request, reply) => classify(service, request, reply));
  app.post('/chat/completions', (request, reply) => chat(service, request, reply));
  app.post('/completions', (request, reply) => complete(service, request, reply));
}

async function readBody(request: FastifyRequest, bytes: Buffer): Promise<unknown> {
  checkCharset(request);
  request.bodyLength = bytes.length;
  return parseJson(bytes);
}
