// Checks the texts of each call, and puts it in a lane.

import { TensorportError } from '@tensorport/core';
import { Activity, isTurnOver, onAbort, paced, type Steps } from '@tensorport/core/backend';
import type { Encoded, Encoder } from './encoder.js';
import { type Call, Lane } from './lane.js';
import type { Runner } from './runner.js';

/** Calls of up to so many tokens have a lane of their own, so they never wait for a long call's round. */
const SHORT_CALL_TOKENS = 256;

/** Takes over `runner`. */
export function encoderOver(runner: Runner, width: number): Encoder {
  const activity = new Activity('model');
  const [short, long] = [new Lane(runner), new Lane(runner)];
  return {
    width,
    maxLength: runner.maxLength,
    run: (texts, signal) =>
      activity.perform({ signal }, async () => {
        if (texts.length === 0) return [];
        const { waiting, tokenCount } = await paced(sortByLength(texts, runner), signal);
        signal?.throwIfAborted();
        return rowsFrom(tokenCount <= SHORT_CALL_TOKENS ? short : long, { texts, waiting, signal });
      }),
    [Symbol.asyncDispose]: () => activity.close(async () => runner[Symbol.asyncDispose]()),
  };
}

/** It checks each text too. */
function* sortByLength(
  texts: readonly Encoded[],
  runner: Runner,
): Steps<{ waiting: number[]; tokenCount: number }> {
  const groups = new Map<number, number[]>();
  let tokenCount = 0;
  for (const [at, text] of texts.entries()) {
    checkText(text, at, runner);
    const { length } = text.tokens;
    if (!groups.get(length)?.push(at)) groups.set(length, [at]);
    tokenCount += length;
    if (isTurnOver()) yield;
  }
  const lengths = [...groups.keys()].sort((a, b) => a - b);
  const waiting = ([] as number[]).concat(
    ...lengths.map((length) => groups.get(length) as number[]),
  );
  return { waiting, tokenCount };
}

function checkText(
  { tokens, types }: Encoded,
  at: number,
  { maxLength = Infinity, vocabularySize, typeCount = Infinity }: Runner,
): void {
  const refuse = (problem: string): never => {
    throw new TensorportError('INVALID_ARGUMENT', `text ${at} has ${problem}.`);
  };
  if (tokens.length === 0) refuse('no tokens');
  if (tokens.length > maxLength)
    refuse(`${tokens.length} tokens, but the model takes ${maxLength}`);
  const token = tokens.find((own) => own >= vocabularySize);
  if (token !== undefined) refuse(`the token ${token}, but the model has ${vocabularySize} tokens`);
  const type = types?.find((own) => own >= typeCount);
  if (type !== undefined) refuse(`the segment ${type}, but the model has ${typeCount} segments`);
}

async function rowsFrom(lane: Lane, call: Omit<Call, 'give' | 'fail'>): Promise<Float32Array[]> {
  const { texts, waiting, signal } = call;
  const rows = new Array<Float32Array>(texts.length);
  let missing = texts.length;
  let stopWatching: (() => void) | undefined;
  await new Promise<void>((resolve, reject) => {
    const give = (at: number, row: Float32Array): void => {
      rows[at] = row;
      if (--missing === 0) resolve();
    };
    const fail = (error: unknown): void => {
      waiting.length = 0;
      reject(error);
    };
    stopWatching = signal && onAbort(signal, () => fail(signal.reason));
    lane.add({ ...call, give, fail });
  }).finally(() => stopWatching?.());
  return rows;
}
