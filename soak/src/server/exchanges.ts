import { deepStrictEqual, ok, strictEqual } from 'node:assert';
import type { Draws } from '../draws.js';
import { REPLY_TOKENS, type Script } from './script.js';

/** A request that is right, and the check of its answer. */
export interface Exchange {
  readonly path: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body: Buffer;
  check(answer: Buffer): void;
}

type Maker = (script: Script, draws: Draws) => Exchange;

const TOLERANCE = 1e-4;

const json = (value: object): Buffer => Buffer.from(JSON.stringify(value));

function checkClose(actual: readonly number[], expected: readonly number[]): void {
  strictEqual(actual.length, expected.length);
  const at = expected.findIndex((x, at) => !(Math.abs(x - (actual[at] as number)) <= TOLERANCE));
  ok(at < 0, `value ${at} is ${actual[at]}, not ${expected[at]}`);
}

const embeddings: Maker = ({ texts, vectors }, draws) => {
  const picks = Array.from({ length: draws.integer(1, 4) }, () =>
    draws.integer(0, texts.length - 1),
  );
  return {
    path: '/v1/embeddings',
    body: json({ model: 'embedder', input: picks.map((at) => texts[at]) }),
    check(answer) {
      const { data } = JSON.parse(`${answer}`) as { data: { embedding: number[] }[] };
      checkClose(
        data.flatMap(({ embedding }) => embedding),
        picks.flatMap((at) => vectors[at] ?? []),
      );
    },
  };
};

const rerank: Maker = ({ texts, rankings }, draws) => {
  const pick = draws.integer(0, texts.length - 1);
  return {
    path: '/v1/rerank',
    body: json({ model: 'reranker', query: texts[pick], documents: texts }),
    check(answer) {
      const { results } = JSON.parse(`${answer}`) as {
        results: { index: number; relevance_score: number }[];
      };
      checkClose(
        results.toSorted((a, b) => a.index - b.index).map((result) => result.relevance_score),
        (rankings[pick] ?? []).toSorted((a, b) => a.index - b.index).map(({ score }) => score),
      );
    },
  };
};

const chat: Maker = ({ chats }, draws) => {
  const { question, answer: expected } = chats[
    draws.integer(0, chats.length - 1)
  ] as Script['chats'][number];
  const stream = draws.fraction() < 0.5;
  const messages = [{ role: 'user', content: question }];
  return {
    path: '/v1/chat/completions',
    body: json({ model: 'generator', messages, stream, temperature: 0, max_tokens: REPLY_TOKENS }),
    check(answer) {
      const text = stream
        ? textOfEvents(`${answer}`)
        : JSON.parse(`${answer}`).choices[0].message.content;
      strictEqual(text, expected);
    },
  };
};

function textOfEvents(stream: string): string {
  const events = Array.from(stream.matchAll(/^data: (.*)$/gm), (match) => match[1] as string);
  strictEqual(events.pop(), '[DONE]');
  return events.map((event) => JSON.parse(event).choices[0]?.delta.content ?? '').join('');
}

const tensors: Maker = (_script, draws) => {
  const x = Float32Array.from({ length: draws.integer(1, 20_000) }, () => draws.integer(-999, 999));
  const squares = x.map((value) => value * value);
  const path = '/v2/models/square/infer';
  const input = { name: 'x', datatype: 'FP32', shape: [x.length] };
  if (draws.fraction() < 0.5) {
    return {
      path,
      body: json({ inputs: [{ ...input, data: [...x] }] }),
      check: (answer) => deepStrictEqual(JSON.parse(`${answer}`).outputs[0].data, [...squares]),
    };
  }
  const inputs = [{ ...input, parameters: { binary_data_size: x.byteLength } }];
  const header = json({ inputs, parameters: { binary_data_output: true } });
  return {
    path,
    headers: { 'inference-header-content-length': `${header.length}` },
    body: Buffer.concat([header, Buffer.from(x.buffer)]),
    check: (answer) =>
      ok(answer.subarray(-x.byteLength).equals(Buffer.from(squares.buffer)), 'other squares'),
  };
};

/** The cheap kinds come more often. */
const MIX = [embeddings, embeddings, embeddings, tensors, tensors, rerank, chat];

export function drawExchange(script: Script, draws: Draws): Exchange {
  return (MIX[draws.integer(0, MIX.length - 1)] as Maker)(script, draws);
}

/** The request's body with a flaw that the server must refuse. */
export function spoil({ body }: Exchange, draws: Draws): Buffer {
  const at = draws.integer(1, body.length - 1);
  const flaws = [
    () => body.subarray(0, at),
    () => Buffer.concat([body, Buffer.from('}')]),
    () => Buffer.concat([Buffer.from([0xff]), body]),
    () => json({ model: 'absent', input: 'a', inputs: 7 }),
    () => Buffer.from('['.repeat(at)),
  ];
  return (flaws[draws.integer(0, flaws.length - 1)] as () => Buffer)();
}
