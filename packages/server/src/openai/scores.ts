// Reranking, in the form that Cohere and Jina share, and classifying.

import { randomUUID } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import * as v from 'valibot';
import { sendJson } from '../http/json.js';
import type { Service } from '../service.js';
import {
  checkCount,
  checkUncut,
  FLAG,
  integerIn,
  isRecord,
  REMARK,
  readFields,
  TEXT,
} from './fields.js';

const DOCUMENT = v.lazy((given) =>
  isRecord(given)
    ? v.pipe(
        v.object({ text: TEXT }),
        v.transform(({ text }) => text),
      )
    : TEXT,
);
const TEXT_OR_PAIR = v.lazy((given) =>
  Array.isArray(given)
    ? v.pipe(
        v.array(TEXT),
        v.length(2, 'a pair'),
        v.transform((pair) => pair as [string, string]),
      )
    : TEXT,
);

const SHARED = {
  model: TEXT,
  top_n: v.optional(integerIn(1)),
  truncate: v.optional(FLAG),
  user: REMARK,
};
const RERANK = v.strictObject({
  ...SHARED,
  query: TEXT,
  documents: v.pipe(v.array(DOCUMENT, 'an array'), v.nonEmpty('one or more texts')),
  return_documents: v.optional(FLAG),
});
const CLASSIFY = v.strictObject({
  ...SHARED,
  input: v.pipe(
    v.unknown(),
    v.transform((given) => (Array.isArray(given) ? given : [given])),
    v.array(TEXT_OR_PAIR),
    v.nonEmpty('one or more texts'),
  ),
});

export async function rerank(
  service: Service,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  checkCount(request.body, 'documents', service.limits.inputLimit);
  const { query, documents, ...fields } = readFields(RERANK, request.body);
  const served = service.find(fields.model, 'rerank');
  const signal = service.admit(request, served);
  const ranked = await served.model.rerank(query, documents, { signal });
  const { truncated, tokenCount } = ranked;
  service.metrics.tokens.inc({ model: served.name, kind: 'prompt' }, tokenCount);
  if (fields.truncate === false) checkUncut(truncated, served.model.maxLength, 'documents');
  const results = ranked.slice(0, fields.top_n).map(({ index, score }) => ({
    index,
    relevance_score: score,
    document: fields.return_documents ? { text: documents[index] } : undefined,
    truncated: truncated[index] || undefined,
  }));
  const usage = { prompt_tokens: tokenCount, total_tokens: tokenCount };
  const body = { id: randomUUID(), object: 'list', model: served.name, results, usage };
  return sendJson(reply, body, fields.return_documents ? 2 : 0);
}

export async function classify(
  service: Service,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  checkCount(request.body, 'input', service.limits.inputLimit);
  const fields = readFields(CLASSIFY, request.body);
  const served = service.find(fields.model, 'classify');
  const signal = service.admit(request, served);
  const labelled = await served.model.classify(fields.input, { signal });
  const { truncated, tokenCount } = labelled;
  service.metrics.tokens.inc({ model: served.name, kind: 'prompt' }, tokenCount);
  if (fields.truncate === false) checkUncut(truncated, served.model.maxLength, 'input');
  const data = labelled.map((labels, index) => ({
    index,
    labels: labels.slice(0, fields.top_n),
    truncated: truncated[index] || undefined,
  }));
  const usage = { prompt_tokens: tokenCount, total_tokens: tokenCount };
  return sendJson(
    reply,
    { object: 'list', model: served.name, data, usage },
    data.length > 1 ? 2 : 0,
  );
}
