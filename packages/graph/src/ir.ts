/**
 * The values that a front end builds a graph from. Arithmetic on their sizes is in `@tensorport/graph/dims`.
 * @packageDocumentation
 */

export * from './composites/index.js';
export * from './ir/index.js';
