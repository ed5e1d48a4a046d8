import { dirname, resolve } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import type { Task } from '@tensorport/tasks';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Limits, ServedModel } from './api.js';
import type { Exchange } from './http/connections.js';
import { JSON_TYPE } from './http/json.js';
import { busy, Refusal, refusalOf } from './http/refusal.js';
import { Metrics } from './metrics.js';
import type { Settings } from './settings.js';

declare module 'fastify' {
  interface FastifyRequest {
    exchange: Exchange;
    /** The model whose queue it asked for a place in. */
    modelName: string;
    /** The bytes of a body that was parsed. */
    bodyLength: number;
  }
}

/** Large bodies may have so many bytes in all, unless there is only one. They never keep out a small one. */
const QUEUE_BYTES = 256 << 20;
const SMALL_BODY = 64 << 10;

/** What the routes of every protocol share. */
export class Service {
  readonly models: readonly ServedModel[];
  readonly limits: Limits;
  readonly metrics: Metrics;
  /** False from the start of a shutdown. */
  isReady = true;
  readonly #queues: Map<string, number>;
  readonly #onError: Settings['onError'];
  #queuedBytes = 0;

  constructor(models: readonly ServedModel[], settings: Settings) {
    checkNames(models.map(({ name }) => name));
    this.models = [...models];
    this.limits = settings;
    this.#queues = new Map(models.map(({ name }) => [name, 0]));
    this.metrics = new Metrics(this.#queues);
    this.#onError = settings.onError;
  }

  find<T extends Task = Task>(name: string, task?: T): ServedModel<T> {
    const served = this.models.find((model) => model.name === name) ?? this.#byAlias(name);
    if (task === undefined || served.task === task) return served as ServedModel<T>;
    const message = `The task of the model ${quote(name)} is "${served.task}", not "${task}".`;
    throw new Refusal(400, message, { code: 'model_not_supported', param: 'model' });
  }

  /** Holds places in the model's queue until the response ends. The signal aborts if the client hangs up. */
  admit(request: FastifyRequest, { name }: { readonly name: string }, places = 1): AbortSignal {
    const { signal, endings } = request.exchange;
    request.modelName = name;
    signal.throwIfAborted();
    if (request.headers['content-length'] === undefined) {
      this.makeRoom(
        request,
        Buffer.isBuffer(request.body) ? request.body.length : request.bodyLength,
      );
    }
    const taken = this.#queues.get(name) ?? 0;
    if (taken > 0 && taken + places > this.limits.queueLimit) throw busy();
    this.#hold(name, places);
    endings.push(() => this.#hold(name, -places));
    return signal;
  }

  /** Counts a body's bytes until the response ends. One that is past its own limit is left to that. */
  makeRoom(request: FastifyRequest, bytes: number): void {
    if (bytes <= SMALL_BODY || bytes > request.routeOptions.bodyLimit) return;
    if (this.#queuedBytes > 0 && this.#queuedBytes + bytes > QUEUE_BYTES) throw busy();
    this.#queuedBytes += bytes;
    request.exchange.endings.push(() => {
      this.#queuedBytes -= bytes;
    });
  }

  /** Gives a protocol's form to the errors of its routes, and to unknown paths under its prefix. */
  answerErrors(scope: FastifyInstance, form: (refusal: Refusal) => object): void {
    scope.setErrorHandler((error, request, reply) => {
      refuse(reply, this.explain(error, request), form);
    });
    scope.setNotFoundHandler(() => {
      throw new Refusal(404, 'There is no such route.', { code: 'unknown_url' });
    });
  }

  /** What a client may know of an error. */
  explain(error: unknown, request: FastifyRequest): Refusal {
    if (request.exchange.signal.aborted) return new Refusal(499, 'The client has gone.');
    const refusal = refusalOf(error);
    if (!refusal) {
      this.#onError?.(error);
      return new Refusal(500, 'The server failed.');
    }
    if (refusal.status === 413 && refusal !== error) {
      refusal.message = `The body has more than ${request.routeOptions.bodyLimit} bytes.`;
    }
    if (error instanceof TensorportError) refusal.message = this.#withoutPaths(refusal.message);
    return refusal;
  }

  #byAlias(name: string): ServedModel {
    const [served, other] = this.models.filter(({ alias }) => alias === name);
    if (served && !other) return served;
    const message = `The model ${quote(name)} does not exist. /v1/models lists those that do.`;
    throw new Refusal(404, message, { code: 'model_not_found', param: 'model' });
  }

  #hold(name: string, places: number): void {
    this.#queues.set(name, (this.#queues.get(name) ?? 0) + places);
  }

  #withoutPaths(message: string): string {
    return this.models
      .flatMap(({ path, onnx }) => [path, onnx])
      .flatMap((path) => (path === undefined ? [] : [dirname(resolve(path))]))
      .filter((folder) => folder !== dirname(folder))
      .sort((first, second) => second.length - first.length)
      .reduce((text, folder) => text.replaceAll(folder, '…'), message);
  }
}

export function checkNames(names: readonly string[]): void {
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice === undefined) return;
  throw new TensorportError('INVALID_ARGUMENT', `two models have the name ${quote(twice)}.`, {
    fix: 'Rename one, or link to it by another name.',
  });
}

export function refuse(
  reply: FastifyReply,
  refusal: Refusal,
  form: (refusal: Refusal) => object,
): void {
  if (refusal.status === 429 || refusal.status === 503) reply.header('retry-after', 1);
  // Fastify would close the connection, and a client that is still sending would never read why.
  if (refusal.status === 413) reply.removeHeader('connection');
  reply
    .code(refusal.status)
    .type(JSON_TYPE)
    .send(JSON.stringify(form(refusal)));
}
