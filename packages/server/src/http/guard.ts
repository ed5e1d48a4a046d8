// Who may call. A web page can send requests to loopback, and can read the answers if its own name
// comes to resolve there. The first shows in `Origin` and the second in `Host`.

import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { isLoopback, type Settings } from '../settings.js';
import { Refusal } from './refusal.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** A route of health, which needs no key. */
    isProbe?: boolean;
  }
}

export class Guard {
  readonly #hosts: ReadonlySet<string>;
  readonly #origins: ReadonlySet<string>;
  readonly #key: Buffer | undefined;
  readonly #isLocal: boolean;

  constructor({ host, address, apiKey, allowedHosts, allowedOrigins }: Settings) {
    // A page has no key, so with one the name says nothing, and a balancer may pass on its own.
    const more = apiKey !== undefined && allowedHosts.length === 0 ? ['*'] : allowedHosts;
    const hosts = ['localhost', '127.0.0.1', host, ...more];
    this.#hosts = new Set(hosts.map((name) => name.toLowerCase()));
    this.#origins = new Set(allowedOrigins.map((origin) => origin.toLowerCase()));
    this.#key = apiKey === undefined ? undefined : digest(apiKey);
    this.#isLocal = isLoopback(address);
  }

  /** Throws a refusal, or says whether the request goes on. It answers a browser's preflight itself. */
  passes(request: FastifyRequest, reply: FastifyReply): boolean {
    const refusal = this.strangerIn(request);
    if (refusal) throw refusal;
    const { origin, authorization } = request.headers;
    if (origin !== undefined && shareWith(origin, request, reply)) return false;
    if (!this.#allowsKey(authorization) && !request.routeOptions.config.isProbe) {
      reply.header('www-authenticate', 'Bearer');
      const message = 'Send the API key, as Authorization: Bearer KEY.';
      throw new Refusal(401, message, { code: 'invalid_api_key' });
    }
    return true;
  }

  /** The refusal of a foreign Host or Origin. */
  strangerIn({ headers }: Pick<FastifyRequest, 'headers'>): Refusal | undefined {
    const { host = '', origin, 'sec-fetch-site': site = 'none' } = headers;
    if (!this.#allowsHost(host))
      return new Refusal(403, 'This Host is not allowed. See --allow-host.');
    // A browser sends no origin for an image or a link.
    const isForeign =
      origin === undefined ? String(site).endsWith('-site') : !this.#allowsOrigin(origin, host);
    return isForeign
      ? new Refusal(403, 'This Origin is not allowed. See --allow-origin.')
      : undefined;
  }

  #allowsHost(host: string): boolean {
    const name = host.replace(/:\d*$/, '').toLowerCase();
    if (this.#hosts.has(name) || this.#hosts.has('*')) return true;
    // No page can make an address stand for another machine.
    const address = name.replace(/^\[(.*)\]$/, '$1');
    return this.#isLocal ? isLoopback(address) : isIP(address) !== 0;
  }

  #allowsOrigin(origin: string, host: string): boolean {
    const isOwn = origin === `http://${host}` && !this.#hosts.has('*');
    return isOwn || this.#origins.has(origin.toLowerCase()) || this.#origins.has('*');
  }

  #allowsKey(authorization = ''): boolean {
    if (!this.#key) return true;
    const [, given = ''] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
    return timingSafeEqual(digest(given), this.#key);
  }
}

function digest(key: string): Buffer {
  return createHash('sha256').update(key).digest();
}

/** Lets a page read the response. Returns true if the request was only its preflight. */
function shareWith(origin: string, request: FastifyRequest, reply: FastifyReply): boolean {
  reply.headers({
    'access-control-allow-origin': origin,
    'access-control-expose-headers': '*',
    vary: 'Origin',
  });
  if (request.method !== 'OPTIONS') return false;
  reply.code(204).headers({
    'access-control-allow-methods': 'GET, POST',
    'access-control-allow-headers': request.headers['access-control-request-headers'] ?? '',
    'access-control-max-age': 600,
  });
  reply.send();
  return true;
}
