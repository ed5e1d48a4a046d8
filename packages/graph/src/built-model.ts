// A model that no file describes: a function builds its values.

import type { Client, TensorSpec } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import type { Model, ModelOptions } from './api.js';
import type { Port } from './executor/plan.js';
import type { Value } from './ir/value.js';
import { LoadedModel } from './model/model.js';
import { Signature } from './model/signature.js';
import type { FrontEnd, Segment } from './trace/front-end.js';
import { declare } from './trace/parameters.js';
import { TracedSource } from './traced-source.js';

type Ports<Name extends string> = Readonly<Record<Name, Omit<TensorSpec, 'name'>>>;

/** A function of tensors. A size that is a name may differ from call to call. */
export interface Blueprint<Input extends string, Output extends string> {
  readonly inputs: Ports<Input>;
  readonly outputs: Ports<Output>;
  /** Is called for each trace, and yields wherever the event loop may take a turn. */
  build(inputs: Readonly<Record<Input, Value>>): Steps<Readonly<Record<Output, Value>>>;
}

/** The caller keeps the bytes of the weights valid until the model is disposed. */
export async function buildModel<Input extends string, Output extends string>(
  blueprint: Blueprint<Input, Output>,
  client: Client,
  options?: ModelOptions,
): Promise<Model> {
  const signature = new Signature({
    inputs: listed(blueprint.inputs),
    outputs: listed(blueprint.outputs),
    weights: new Map(),
  });
  const frontEnd: FrontEnd = {
    draws: false,
    // biome-ignore lint/correctness/useYield: there is nothing to prepare.
    *start(outputs) {
      return segmentOf(blueprint, outputs);
    },
  };
  const source = await TracedSource.open(frontEnd, client, options);
  const file = { [Symbol.dispose]: (): void => {} };
  return new LoadedModel(client, signature, source, file, options) as Model;
}

function listed(ports: Ports<string>): Port[] {
  return Object.entries(ports).map(([name, type]) => ({ name, ...type }));
}

function segmentOf(blueprint: Blueprint<string, string>, outputs: readonly Port[]): Segment {
  return {
    label: 'the model',
    place: '',
    fixed: new Map(),
    *trace(parameters, frame, scope) {
      const inputs = parameters.map((each) => [each.name, declare(each, frame, scope)]);
      const values = yield* blueprint.build(Object.fromEntries(inputs));
      const results = new Map(outputs.map(({ name }) => [name, values[name] as Value]));
      return { results, derived: new Map(), next: undefined };
    },
  };
}
