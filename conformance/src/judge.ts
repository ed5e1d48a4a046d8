import { type Client, type HostTensor, TensorportError } from '@tensorport/core';
import { messageOf } from '@tensorport/core/backend';
import { loadModel, type Model } from '@tensorport/onnx';
import { modelOf, readDataSets, readOperators } from './case.js';
import { absoluteToleranceFor, differenceOf } from './compare.js';

/** `random` is for a model whose outputs differ from run to run, which no stored value can judge. */
export const VERDICTS = ['passed', 'wrong', 'refused', 'crashed', 'random'] as const;

export interface Judgement {
  readonly verdict: (typeof VERDICTS)[number];
  readonly reason?: string;
}

/** Enough that a few random bits will not all repeat. */
const REPEATS = 4;

/** Runs one case. Any error but `UNSUPPORTED` counts as wrong. */
export async function judge(folder: string, client: Client): Promise<Judgement> {
  try {
    await using model = await loadModel(modelOf(folder), { client });
    const absolute = absoluteToleranceFor(await readOperators(folder));
    const sets = await readDataSets(folder);
    if (sets.length === 0) return { verdict: 'wrong', reason: 'the case has no test_data_set_0' };
    for (const { inputs, outputs } of sets) {
      const actual = await run(model, inputs);
      const reason = firstDifference(actual, outputs, absolute);
      if (!reason) continue;
      return (await varies(model, inputs, actual))
        ? { verdict: 'random' }
        : { verdict: 'wrong', reason };
    }
    return { verdict: 'passed' };
  } catch (error) {
    const isRefusal = error instanceof TensorportError && error.code === 'UNSUPPORTED';
    return {
      verdict: isRefusal ? 'refused' : 'wrong',
      reason: messageOf(error).replace(folder, '.'),
    };
  }
}

async function run(model: Model, inputs: readonly HostTensor[]): Promise<HostTensor[]> {
  const feeds = model.inputs.map(({ name }, at) => [name, inputs[at]]);
  using outputs = await model.run(Object.fromEntries(feeds));
  const results: HostTensor[] = [];
  for (const { name } of model.outputs) {
    const tensor = outputs[name];
    results.push({
      dtype: tensor?.dtype,
      shape: tensor?.shape,
      data: await tensor?.read(),
    } as HostTensor);
  }
  return results;
}

async function varies(
  model: Model,
  inputs: readonly HostTensor[],
  first: readonly HostTensor[],
): Promise<boolean> {
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    if (firstDifference(await run(model, inputs), first, 0)) return true;
  }
  return false;
}

function firstDifference(
  actual: readonly HostTensor[],
  expected: readonly HostTensor[],
  absolute: number,
): string | undefined {
  if (actual.length !== expected.length) return `${actual.length} outputs, not ${expected.length}`;
  for (const [at, wanted] of expected.entries()) {
    const difference = differenceOf(actual[at] as HostTensor, wanted, absolute);
    if (difference) return `output ${at} ${difference}`;
  }
  return undefined;
}
