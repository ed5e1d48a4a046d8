import type { Family } from '../../operator.js';
import * as attention from './attention.js';
import * as decoding from './decoding.js';

/** What onnxruntime's model builder writes for language models. */
export const LANGUAGE: readonly Family[] = [attention, decoding];
