import type { Family } from '../operator.js';
import * as encoders from './encoders.js';
import * as features from './features.js';
import * as linear from './linear.js';
import * as maps from './maps.js';
import * as trees from './trees.js';
import * as vectorMachines from './vector-machines.js';

/** The families of the domain `ai.onnx.ml`. */
export const ML: readonly Family[] = [encoders, maps, features, linear, trees, vectorMachines];
