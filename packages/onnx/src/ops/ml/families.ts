import type { Family } from '../operator.js';
import * as features from './features.js';
import * as linear from './linear.js';
import * as trees from './trees.js';
import * as vectorMachines from './vector-machines.js';

/** The families of the domain `ai.onnx.ml` that work on numbers. */
export const ML: readonly Family[] = [features, linear, trees, vectorMachines];
