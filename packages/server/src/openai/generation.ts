// Runs the replies of one request, and sends them whole or as events.

import { randomUUID } from 'node:crypto';
import { giveWay, onAbort } from '@tensorport/core/backend';
import type { GenerateOptions, Piece, Prompt, Reply, ReplyResult } from '@tensorport/llm';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ServedModel } from '../api.js';
import { sendJson, streamOf } from '../http/json.js';
import type { Service } from '../service.js';
import { errorBody } from './errors.js';
import { type SamplingFields, samplingOf, seedOf } from './sampling.js';

/** How a route words a choice. None of these holds its index. */
export interface Wording {
  readonly idPrefix: string;
  readonly object: string;
  readonly chunkObject: string;
  whole(result: ReplyResult, pieces: readonly Piece[], index: number): object;
  opening(index: number): object[];
  piece(piece: Piece, index: number): object[];
  closing(result: ReplyResult): object[];
}

export interface Order {
  readonly served: ServedModel<'generate'>;
  readonly fields: SamplingFields;
  /** Each gets `n` choices. */
  readonly prompts: readonly Prompt[];
  readonly options: GenerateOptions;
  readonly wording: Wording;
}

interface Choice {
  readonly pieces: AsyncIterable<Piece>;
  /** It settles at the first piece, by when all that is wrong with a request has shown. */
  readonly started: Promise<unknown>;
  readonly result: Promise<ReplyResult>;
}

export async function generate(
  service: Service,
  request: FastifyRequest,
  reply: FastifyReply,
  order: Order,
): Promise<unknown> {
  const { served, fields, prompts, wording } = order;
  const signal = service.admit(request, served, prompts.length * fields.n);
  const choices = await start(service, order, signal);
  const head = {
    id: `${wording.idPrefix}-${randomUUID()}`,
    object: fields.stream ? wording.chunkObject : wording.object,
    created: Math.floor(Date.now() / 1000),
    model: served.name,
  };
  if (!fields.stream) {
    const depth = order.options.logProbabilities === undefined ? 0 : 5;
    return sendJson(reply, { ...head, ...(await wholeOf(choices, order)) }, depth);
  }
  await Promise.all(
    choices.filter((_, index) => index % fields.n === 0).map(({ started }) => started),
  );
  const events = eventsOf(head, chunksOf(choices, order), (error) =>
    errorBody(service.explain(error, request)),
  );
  return reply
    .type('text/event-stream; charset=utf-8')
    .headers({ 'cache-control': 'no-cache', 'x-accel-buffering': 'no' })
    .send(streamOf(events));
}

/** The failure of one reply ends them all, with its error. */
async function start(service: Service, order: Order, gone: AbortSignal): Promise<Choice[]> {
  const { served, fields, prompts, options } = order;
  const ending = new AbortController();
  const { signal } = ending;
  const stopWatching = onAbort(gone, () => ending.abort(gone.reason));
  const choices: Choice[] = [];
  for (const prompt of prompts.flatMap((prompt) => Array<Prompt>(fields.n).fill(prompt))) {
    const seed = seedOf(fields, choices.length);
    const reply = served.model.generate(prompt, {
      ...samplingOf(fields),
      ...options,
      seed,
      signal,
    });
    const started = measure(service, served.name, reply);
    for (const outcome of [started, reply.result]) outcome.catch((error) => ending.abort(error));
    choices.push({ pieces: reply, started, result: reply.result });
    await giveWay();
  }
  void Promise.allSettled(choices.map(({ result }) => result)).then(stopWatching);
  return choices;
}

/** Counts a reply's tokens as they are written, whether or not they are read. Resolves at the first. */
async function measure({ metrics }: Service, model: string, reply: Reply): Promise<void> {
  const observe = metrics.firstToken.startTimer({ model });
  const pieces = reply[Symbol.asyncIterator]();
  let next = await pieces.next();
  observe();
  const count = async (): Promise<void> => {
    for (; !next.done; next = await pieces.next())
      metrics.tokens.inc({ model, kind: 'completion' });
    metrics.tokens.inc({ model, kind: 'prompt' }, (await reply.result).usage.promptTokens);
  };
  count().catch(() => {});
}

async function wholeOf(choices: readonly Choice[], order: Order): Promise<object> {
  const usage = await usageOf(choices, order);
  const worded: object[] = [];
  for (const [index, choice] of choices.entries()) {
    const pieces: Piece[] = [];
    for await (const piece of choice.pieces) pieces.push(piece);
    worded.push({ index, ...order.wording.whole(await choice.result, pieces, index) });
    await giveWay();
  }
  return { choices: worded, usage };
}

/** A prompt counts once, however many choices it has. */
async function usageOf(choices: readonly Choice[], { fields }: Order): Promise<object> {
  const results = await Promise.all(choices.map(({ result }) => result));
  let [prompt, cached, completion] = [0, 0, 0];
  for (const [index, { usage }] of results.entries()) {
    completion += usage.completionTokens;
    if (index % fields.n !== 0) continue;
    prompt += usage.promptTokens;
    cached += usage.cachedTokens;
  }
  return {
    prompt_tokens: prompt,
    completion_tokens: completion,
    total_tokens: prompt + completion,
    prompt_tokens_details: { cached_tokens: cached },
  };
}

async function* chunksOf(choices: readonly Choice[], order: Order): AsyncGenerator<object> {
  const { wording, fields } = order;
  const usage = fields.stream_options?.include_usage ? null : undefined;
  const parts = choices.map(async function* ({ pieces, result }, index) {
    const chunk = (part: object): object => ({ choices: [{ index, ...part }], usage });
    yield* wording.opening(index).map(chunk);
    for await (const piece of pieces) yield* wording.piece(piece, index).map(chunk);
    yield* wording.closing(await result).map(chunk);
  });
  yield* interleave(parts);
  if (usage === null) yield { choices: [], usage: await usageOf(choices, order) };
}

/** JSON has no line break, so no text can end an event or start another. */
async function* eventsOf(
  head: object,
  chunks: AsyncIterable<object>,
  explain: (error: unknown) => object,
): AsyncGenerator<string> {
  const event = (data: object): string =>
    // Some clients also split lines at these.
    `data: ${JSON.stringify(data).replace(/[\u0085\u2028\u2029]/g, escapeCharacter)}\n\n`;
  try {
    for await (const chunk of chunks) {
      yield event({ ...head, ...chunk });
      await giveWay();
    }
    yield 'data: [DONE]\n\n';
  } catch (error) {
    yield event(explain(error));
  }
}

function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Gives the items of all sources as they come, and takes at most one ahead from each. */
async function* interleave<T>(sources: readonly AsyncIterator<T>[]): AsyncGenerator<T> {
  const settled: [AsyncIterator<T>, Promise<IteratorResult<T>>][] = [];
  let wake: (() => void) | undefined;
  const pull = (source: AsyncIterator<T>): void => {
    const next = source.next();
    const arrive = (): void => {
      settled.push([source, next]);
      wake?.();
    };
    next.then(arrive, arrive);
  };
  sources.forEach(pull);
  for (let open = sources.length; open > 0; ) {
    const [source, next] = settled.shift() ?? [];
    if (!source || !next) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      continue;
    }
    const item = await next;
    if (item.done) open--;
    else {
      yield item.value;
      pull(source);
    }
  }
}
