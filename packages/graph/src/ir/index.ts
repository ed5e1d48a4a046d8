/**
 * The values that a front end builds a graph from. Arithmetic on their sizes is in `@tensorport/graph/dims`.
 * @packageDocumentation
 */

export * from './check.js';
export * from './container.js';
export * from './elementwise.js';
export * from './error-function.js';
export * from './fused.js';
export * from './integer-dot.js';
export * from './layout.js';
export * from './literal.js';
export * from './reduce.js';
export * from './scope.js';
export * from './sequential.js';
export * from './sort.js';
export * from './statistics.js';
export * from './value.js';
export * from './walk.js';
export * from './window.js';
