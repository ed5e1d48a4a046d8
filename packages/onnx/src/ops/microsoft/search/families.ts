import type { Family } from '../../operator.js';
import * as alignment from './alignment.js';
import * as attentionLstm from './attention-lstm.js';
import * as repeats from './repeats.js';
import * as searches from './searches.js';

/** The operators that generate tokens, and their aids. */
export const SEARCH: readonly Family[] = [alignment, attentionLstm, repeats, searches];
