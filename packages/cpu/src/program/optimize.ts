import type { Step, StepFunction, Steps } from '@tensorport/core/backend';
import { fuse } from '../fuse.js';

/** Rewrites a function, and the bodies in it, into the steps that run quickest. */
export function* optimize(source: StepFunction): Steps<StepFunction> {
  const steps: Step[] = [];
  for (const step of source.steps) {
    steps.push(step.kind === 'scan' ? { ...step, body: yield* optimize(step.body) } : step);
  }
  return yield* fuse({ ...source, steps });
}
