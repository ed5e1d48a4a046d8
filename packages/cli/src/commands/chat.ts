import { createInterface } from 'node:readline';
import { createClient } from '@tensorport/core';
import type { GenerateOptions, Message, ReplyResult, TextGenerator } from '@tensorport/llm';
import type { Context, Report } from '../command.js';
import { failureOf, formatFailure } from '../failure.js';
import { printable } from '../terminal/text.js';

export interface ChatOptions extends Pick<GenerateOptions, 'temperature' | 'seed' | 'maxTokens'> {
  readonly backend?: string;
  readonly threads?: number;
  readonly context?: number;
  readonly system?: string;
  readonly json?: boolean;
}

/** A reply, and how fast it came. */
interface Turn extends Pick<ReplyResult, 'text' | 'finishReason' | 'usage'> {
  readonly firstTokenMs: number;
  /** Of the tokens after the first, if there are any. */
  readonly tokensPerSecond: number | undefined;
}

/** Answers each line of standard input, as one conversation. */
export async function chat(path: string, options: ChatOptions, context: Context): Promise<Report> {
  const { backend, threads, context: contextLength } = options;
  const { signal, progress } = context;
  progress.show(`Loading ${path}`);
  const { loadGenerator } = await import('@tensorport/llm');
  await using client = await createClient(backend, { threads, signal });
  await using generator = await loadGenerator(path, { client, contextLength, signal });
  progress.clear();
  return { json: { replies: await converse(generator, options, context) }, lines: [] };
}

async function converse(
  generator: TextGenerator,
  options: ChatOptions,
  context: Context,
): Promise<Turn[]> {
  const { stdin: input, stderr } = process;
  const opening: Message[] = options.system ? [{ role: 'system', content: options.system }] : [];
  const turns: Turn[] = [];
  let messages = opening;
  let interruption: AbortController | undefined;
  const lines = createInterface({ input, output: input.isTTY ? stderr : undefined, prompt: '> ' });
  let isOpen = true;
  lines.on('close', () => {
    isOpen = false;
  });
  lines.on('SIGINT', () => (interruption ? interruption.abort() : lines.close()));
  if (input.isTTY) stderr.write('Ctrl-C stops a reply, /clear starts anew, and Ctrl-D leaves.\n');
  lines.prompt();
  for await (const line of lines) {
    const content = line.trim();
    if (content === '/clear') messages = opening;
    else if (content !== '') {
      const asked: Message[] = [...messages, { role: 'user', content }];
      interruption = new AbortController();
      try {
        const turn = await answer(generator, asked, interruption.signal, options, context);
        if (turn) {
          messages = [...asked, { role: 'assistant', content: turn.text }];
          turns.push(turn);
        }
      } catch (error) {
        if (!input.isTTY) throw error;
        stderr.write(`${printable(formatFailure(failureOf(error)))}\n`);
      }
      interruption = undefined;
    }
    if (isOpen) lines.prompt();
  }
  return turns;
}

/** Gives nothing if it is interrupted before its first token. */
async function answer(
  generator: TextGenerator,
  messages: readonly Message[],
  interruption: AbortSignal,
  { temperature, seed, maxTokens, json }: ChatOptions,
  { signal, stream }: Context,
): Promise<Turn | undefined> {
  const start = performance.now();
  const reply = generator.generate(messages, { temperature, seed, maxTokens, signal });
  const times: number[] = [];
  // This ends the reply while it reads a long prompt too, and keeps what it has written.
  interruption.addEventListener('abort', () => void reply[Symbol.asyncIterator]().return?.());
  for await (const { text } of reply) {
    times.push(performance.now());
    if (!json) stream(text);
  }
  const { text, finishReason, usage } = await reply.result;
  if (interruption.aborted && times.length === 0) return undefined;
  const [first = start, last = start] = [times[0], times.at(-1)];
  const tokensPerSecond = last > first ? (1000 * (times.length - 1)) / (last - first) : undefined;
  const turn = { text, finishReason, usage, firstTokenMs: first - start, tokensPerSecond };
  if (!json) {
    stream('\n');
    process.stderr.write(`${describe(turn)}\n`);
  }
  return turn;
}

function describe({ usage, finishReason, firstTokenMs, tokensPerSecond }: Turn): string {
  const parts = [
    `${usage.completionTokens} tokens${finishReason === 'length' ? ', cut short' : ''}`,
    tokensPerSecond && `${tokensPerSecond.toFixed(1)} tokens/s`,
    `the first after ${firstTokenMs.toFixed(0)} ms`,
  ];
  return `[${parts.filter((part) => part).join(', ')}]`;
}
