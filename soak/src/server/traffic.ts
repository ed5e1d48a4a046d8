// The callers of the case `server`. They have a process of their own, so that their memory does not count.

import { ok, strictEqual } from 'node:assert';
import { once } from 'node:events';
import { type ClientRequest, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { Draws } from '../draws.js';
import { drawExchange, type Exchange, spoil } from './exchanges.js';
import type { Script } from './script.js';

/** The first message. Each later one asks for a round, and gets the tally so far. */
export interface Plan {
  readonly port: number;
  readonly seed: number;
  readonly script: Script;
}

export interface Tally {
  right: number;
  refused: number;
  abandoned: number;
  readonly failures: string[];
}

const CALLERS = 16;
const MALFORMED_SHARE = 0.15;
const ABANDONED_SHARE = 0.15;
const MOST_FAILURES = 10;
/** An answer that takes longer counts as lost. */
const PATIENCE_MS = 120_000;

const [{ port, seed, script }] = (await once(process, 'message')) as [Plan];
const draws = new Draws(seed);
const tally: Tally = { right: 0, refused: 0, abandoned: 0, failures: [] };

function open({ path, headers }: Exchange, length: number): ClientRequest {
  const all = { 'content-type': 'application/json', 'content-length': length, ...headers };
  return request({
    host: '127.0.0.1',
    port,
    path,
    method: 'POST',
    headers: all,
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
}

async function post(exchange: Exchange, body: Buffer): Promise<[status: number, answer: Buffer]> {
  const [response] = await once(open(exchange, body.length).end(body), 'response');
  return [response.statusCode, await buffer(response)];
}

async function ask(exchange: Exchange): Promise<void> {
  const [status, answer] = await post(exchange, exchange.body);
  strictEqual(status, 200, `${status} ${answer.subarray(0, 200)}`);
  exchange.check(answer);
  tally.right++;
}

async function askWrongly(exchange: Exchange): Promise<void> {
  const [status, answer] = await post(exchange, spoil(exchange, draws));
  ok(status === 400 || status === 404, `a malformed request got ${status}`);
  ok(JSON.parse(`${answer}`).error, `a refusal is ${answer}`);
  tally.refused++;
}

/** Hangs up within the body, or at any time after it. */
async function abandon(exchange: Exchange): Promise<void> {
  const { body } = exchange;
  const sent = open(exchange, body.length).on('error', () => {});
  if (draws.fraction() < 0.3) sent.write(body.subarray(0, draws.integer(0, body.length - 1)));
  else sent.end(body);
  await setTimeout(300 * draws.fraction() ** 3);
  sent.destroy();
  tally.abandoned++;
}

async function callUntil(end: number): Promise<void> {
  while (performance.now() < end && tally.failures.length < MOST_FAILURES) {
    const exchange = drawExchange(script, draws);
    const draw = draws.fraction();
    const act =
      draw < MALFORMED_SHARE
        ? askWrongly
        : draw < MALFORMED_SHARE + ABANDONED_SHARE
          ? abandon
          : ask;
    await act(exchange).catch((error) =>
      tally.failures.push(`${exchange.path}: ${`${error}`.slice(0, 300)}`),
    );
  }
}

process.on('message', async (milliseconds: number) => {
  const until = performance.now() + milliseconds;
  await Promise.all(Array.from({ length: CALLERS }, () => callUntil(until)));
  process.send?.(tally);
});
process.send?.(tally);
