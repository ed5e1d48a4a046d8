import type { Family } from '../../operator.js';

/** The operators that generate tokens, and their aids. */
export const SEARCH: readonly Family[] = [];
