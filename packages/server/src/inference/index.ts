// The Open Inference Protocol over HTTP, with Triton's extension for binary tensors.

import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import { quote } from '@tensorport/core/backend';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { ServedModel } from '../api.js';
import { JSON_TYPE } from '../http/json.js';
import { Refusal } from '../http/refusal.js';
import type { Service } from '../service.js';
import { JSON_LENGTH_HEADER, lengthOf, readBody, splitBody } from './body.js';
import { describeTensors } from './datatypes.js';
import type { ResponseParts } from './response.js';
import { TensorModels } from './tensor-models.js';

/** Every model has this one. */
const VERSION = '1';
/** A shorter response goes out in one write. */
const STREAMED_BYTES = 1 << 18;

/** The routes under `/v2`. */
export async function inferenceRoutes(app: FastifyInstance, service: Service): Promise<void> {
  const models = new TensorModels();
  app.addHook('onClose', () => models.dispose());
  app.addContentTypeParser('*', readBody);
  service.answerErrors(app, ({ message }) => ({ error: message }));
  serverRoutes(app, service);

  // A name may hold slashes, so the router cannot tell where it ends.
  app.get('/models/*', async (request) => {
    const path = pathOf(request);
    const isName = service.models.some(({ name }) => name === path);
    const asksReady = !isName && path.endsWith('/ready');
    const served = findServed(service, asksReady ? dirnameOf(path) : path);
    if (asksReady) return { name: served.name, ...readiness(service) };
    const { inputs, outputs } = await models.of(served);
    return {
      name: served.name,
      versions: [VERSION],
      platform: 'onnx_onnxv1',
      inputs: describeTensors(inputs),
      outputs: describeTensors(outputs),
    };
  });

  app.post('/models/*', { bodyLimit: service.limits.tensorBodyLimit }, async (request, reply) => {
    const path = pathOf(request);
    if (!path.endsWith('/infer')) throw new Refusal(404, 'There is no such route.');
    const served = findServed(service, dirnameOf(path));
    const body = splitBody(request);
    const signal = service.admit(request, served);
    const [{ infer }, model] = await Promise.all([import('./infer.js'), models.of(served)]);
    const fields = { model_name: served.name, model_version: VERSION };
    return send(reply, await infer(model, body, fields, signal));
  });
}

function serverRoutes(app: FastifyInstance, service: Service): void {
  const probe = { config: { isProbe: true } };
  app.get('/', async () => {
    const { version } = createRequire(import.meta.url)('../../package.json');
    return { name: 'tensorport', version, extensions: ['binary_tensor_data'] };
  });
  app.get('/health/live', probe, async () => ({ live: true }));
  app.get('/health/ready', probe, async () => readiness(service));
}

function readiness({ isReady }: Service): { ready: true } {
  if (!isReady) throw new Refusal(503, 'The server is shutting down.');
  return { ready: true };
}

function pathOf({ params }: FastifyRequest): string {
  return (params as { '*': string })['*'];
}

function dirnameOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/'));
}

/** `path` is a model's name, and perhaps `/versions/V`. */
function findServed(service: Service, path: string): ServedModel {
  const [, name = path, version = VERSION] = /^(.*)\/versions\/([^/]*)$/s.exec(path) ?? [];
  const served = service.find(name);
  if (version !== VERSION) {
    throw new Refusal(404, `The only version of the model ${quote(name)} is ${VERSION}.`);
  }
  if (served.task === 'tensors' || served.onnx !== undefined) return served;
  throw new Refusal(400, `The model ${quote(name)} has no ONNX file, so it takes no tensors.`);
}

function send(reply: FastifyReply, { json, binary }: ResponseParts): FastifyReply {
  if (binary.length === 0) reply.type(JSON_TYPE);
  else reply.type('application/octet-stream').header(JSON_LENGTH_HEADER, lengthOf(json));
  const pieces = [...json, ...binary];
  const length = lengthOf(pieces);
  if (length < STREAMED_BYTES) return reply.send(Buffer.concat(pieces));
  return reply.header('content-length', length).send(Readable.from(pieces));
}
