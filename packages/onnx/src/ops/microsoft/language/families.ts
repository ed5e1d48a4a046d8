import type { Family } from '../../operator.js';
import * as attention from './attention.js';
import * as branches from './branches.js';
import * as experts from './experts.js';
import * as gatedDelta from './gated-delta.js';
import * as gates from './gates.js';
import * as groupQuery from './group-query.js';
import * as groupRouter from './group-router.js';
import * as hashes from './hashes.js';
import * as rotary from './rotary.js';
import * as sparseAttention from './sparse-attention.js';
import * as states from './states.js';

/** What onnxruntime's model builder writes for language models. */
export const LANGUAGE: readonly Family[] = [
  attention,
  branches,
  experts,
  gatedDelta,
  gates,
  groupQuery,
  groupRouter,
  hashes,
  rotary,
  sparseAttention,
  states,
];
