import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { TensorportError } from '@tensorport/core';
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import type { ServedModel, Server, ServerOptions } from './api.js';
import { Connections } from './http/connections.js';
import { Guard } from './http/guard.js';
import { checkEncoding } from './http/json.js';
import { Refusal } from './http/refusal.js';
import { inferenceRoutes } from './inference/index.js';
import { errorBody } from './openai/errors.js';
import { openAiRoutes } from './openai/index.js';
import { refuse, Service } from './service.js';
import { type Settings, settle } from './settings.js';

/** Longer than a balancer keeps an idle connection, so that it never sends into one that is closing. */
const KEEP_ALIVE_MS = 75_000;

/**
 * Serves models that are loaded already, and resolves once it listens. Closing it leaves them loaded.
 * @public
 */
export async function createServer(
  models: readonly ServedModel[],
  options: ServerOptions = {},
): Promise<Server> {
  const settings = await settle(options);
  const service = new Service(models, settings);
  const guard = new Guard(settings);
  const app = createApp(settings, guard);
  receive(app, service, guard);
  service.answerErrors(app, errorBody);
  statusRoutes(app, service);
  await app.register(async (scope) => openAiRoutes(scope, service), { prefix: '/v1' });
  await app.register(async (scope) => inferenceRoutes(scope, service), { prefix: '/v2' });
  const url = await listen(app, settings);

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    service.isReady = false;
    closing ??= delay(1000 * settings.shutdownDelay).then(() => app.close());
    return closing;
  };
  return { url, models: service.models, close, [Symbol.asyncDispose]: close };
}

function createApp(
  { bodyLimit, requestTimeout: seconds }: Settings,
  guard: Guard,
): FastifyInstance {
  const requestTimeout = Math.ceil(1000 * seconds);
  const app = fastify({
    bodyLimit,
    requestTimeout,
    keepAliveTimeout: KEEP_ALIVE_MS,
    http: { requestTimeout, headersTimeout: requestTimeout, connectionsCheckingInterval: 1000 },
    return503OnClosing: false,
    forceCloseConnections: false,
    routerOptions: { maxParamLength: 1024 },
    frameworkErrors(_, request, reply) {
      const refusal = guard.strangerIn(request) ?? new Refusal(400, 'The URL is malformed.');
      refuse(reply as FastifyReply, refusal, errorBody);
    },
  });
  app.removeAllContentTypeParsers();
  return app;
}

/** What every request goes through before its body is read. */
function receive(app: FastifyInstance, service: Service, guard: Guard): void {
  const connections = new Connections(app.server, app.server.requestTimeout);
  const measure = (request: FastifyRequest, { raw }: FastifyReply, start: number): void => {
    const route = request.routeOptions.url ?? '';
    const status = raw.writableFinished && !request.exchange.signal.aborted ? raw.statusCode : 499;
    const seconds = (performance.now() - start) / 1000;
    service.metrics.duration.observe({ route, model: request.modelName, status }, seconds);
  };
  app.decorateRequest('exchange');
  app.decorateRequest('modelName', '');
  app.decorateRequest('bodyLength', 0);
  app.addHook('onRequest', (request, reply, next) => {
    const start = performance.now();
    request.exchange = connections.begin(request.raw, reply.raw);
    request.exchange.endings.push(() => measure(request, reply, start));
    if (!guard.passes(request, reply)) return;
    checkEncoding(request);
    service.makeRoom(request, Number(request.headers['content-length'] ?? 0));
    next();
  });
}

function statusRoutes(app: FastifyInstance, service: Service): void {
  const probe = { config: { isProbe: true } };
  const { registry } = service.metrics;
  app.get('/health', probe, async () => ({ status: 'ok' }));
  app.get('/ready', probe, async () => {
    if (!service.isReady) throw new Refusal(503, 'The server is shutting down.');
    return { status: 'ok' };
  });
  app.get('/metrics', (_, reply) => {
    reply.type(registry.contentType);
    return registry.metrics();
  });
}

async function listen(app: FastifyInstance, { address, port }: Settings): Promise<string> {
  const host = address.includes(':') ? `[${address}]` : address;
  await app.ready();
  try {
    await app.listen({ host: address, port });
  } catch (cause) {
    await app.close();
    const { code } = cause as NodeJS.ErrnoException;
    const reason = code === 'EADDRINUSE' ? 'the port is in use' : code;
    throw new TensorportError('INVALID_ARGUMENT', `cannot listen on ${host}:${port}: ${reason}.`, {
      fix: 'Choose another host or port. Port 0 takes a free one.',
      cause,
    });
  }
  return `http://${host}:${(app.server.address() as AddressInfo).port}`;
}
