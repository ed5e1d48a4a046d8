import type { Kernels } from '@tensorport/core';
import type { Value } from '@tensorport/graph/ir';
import type { Parameter } from '@tensorport/graph/trace';
import type { Node, Port, Weight } from '../read/graph.js';

/** The outputs that a chain of stages leads to, and the weights that it may use. */
export interface Route {
  readonly weights: ReadonlyMap<string, Weight>;
  readonly outputs: readonly Port[];
  /** The most nodes that one program computes. Default: all. */
  readonly longestStage?: number;
  /** Set for a loop's body: how many of its outputs, after the condition, are carried. */
  readonly carriedCount?: number;
  readonly kernels?: Kernels;
}

/** Where a stage starts on a route, and with what. */
export interface Start {
  /** Those that remain to be run, in order. */
  readonly nodes: readonly Node[];
  readonly parameters: readonly Parameter[];
  /** Values from earlier stages that are the same in every call. */
  readonly fixed: ReadonlyMap<string, Value>;
  /** Set if an earlier stage has traced these nodes, up to the first that needs a value. */
  readonly isRehearsed?: boolean;
  /** Set if the parameters are the model's inputs, and the file states the rank of each. */
  readonly isAsDeclared?: boolean;
}
