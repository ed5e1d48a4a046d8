import { existsSync } from 'node:fs';
import { createClient } from '@tensorport/core';
import { importModule } from '@tensorport/core/backend';
import type { ServerOptions } from '@tensorport/server';
import type { Context } from '../command.js';
import { failureOf, formatFailure } from '../failure.js';
import { printable } from '../terminal/text.js';

export interface ServeOptions extends ServerOptions {
  readonly backend?: string;
  readonly threads?: number;
  readonly context?: number;
  readonly cacheBytes?: number;
  readonly allowHost?: string[];
  readonly allowOrigin?: string[];
  readonly json?: boolean;
}

/** Serves until the process is told to end. */
export async function serve(
  sources: string[],
  options: ServeOptions,
  context: Context,
): Promise<undefined> {
  const {
    backend,
    threads,
    context: contextLength,
    allowHost,
    allowOrigin,
    json,
    ...rest
  } = options;
  const { signal, progress, stream } = context;
  // A download draws its own progress.
  if (sources.every((source) => existsSync(source))) progress.show(`Loading ${sources.join(', ')}`);
  const library = await importModule('the server', () => import('@tensorport/server'));
  await using client = await createClient(backend, { threads, signal });
  await using server = await library.serve(sources, {
    ...rest,
    allowedHosts: allowHost,
    allowedOrigins: allowOrigin,
    client,
    contextLength,
    signal,
    onError: (error) =>
      process.stderr.write(`tensorport: ${printable(formatFailure(failureOf(error)))}\n`),
  });
  const ending = context.toldToEnd();
  const { url } = server;
  const models = server.models.map(({ name, task }) => ({ name, task }));
  const lines = [
    `Listening on ${url}`,
    ...models.map(({ name, task }) => `  ${printable(name)} (${task})`),
  ];
  progress.clear();
  stream(`${json ? JSON.stringify({ url, models }) : lines.join('\n')}\n`);
  await ending;
}
