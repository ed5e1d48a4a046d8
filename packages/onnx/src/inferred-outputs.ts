import { blocking, type Steps } from '@tensorport/core/backend';
import type { AnyModel, ValueSpec } from '@tensorport/graph';

type Inference = () => Steps<readonly (ValueSpec['shape'] | undefined)[]>;

/** For each model that is traced. Its loader fills this in, so that this file needs no tracer. */
export const inferences = new WeakMap<AnyModel, Inference>();

/**
 * `model.outputs`, with the sizes that the file leaves open and the graph decides. If there may be any, it
 * blocks for two traces. The model must not be disposed.
 * @public
 */
export function inferOutputsSync(model: AnyModel): readonly ValueSpec[] {
  const inference = inferences.get(model);
  const shapes = inference ? blocking(inference()) : [];
  return model.outputs.map((spec, at) => ({ ...spec, shape: shapes[at] ?? spec.shape }));
}
