import { type Client, TensorportError } from '@tensorport/core';
import { messageOf } from '@tensorport/core/backend';
import { type AnyModel, type Feed, loadModel } from '@tensorport/onnx';
import { type HostValue, readValue } from '@tensorport/onnx/tools';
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
    await using model = await loadModel<AnyModel>(modelOf(folder), { client });
    const absolute = absoluteToleranceFor(await readOperators(folder));
    const sets = await readDataSets(folder, model);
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

async function run(model: AnyModel, inputs: readonly HostValue[]): Promise<HostValue[]> {
  const feeds = model.inputs.map(({ name }, at) => [name, inputs[at] as Feed]);
  using outputs = await model.run(Object.fromEntries(feeds));
  return await Promise.all(model.outputs.map(({ name }) => readValue(outputs[name] ?? null)));
}

async function varies(
  model: AnyModel,
  inputs: readonly HostValue[],
  first: readonly HostValue[],
): Promise<boolean> {
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    if (firstDifference(await run(model, inputs), first, 0)) return true;
  }
  return false;
}

function firstDifference(
  actual: readonly HostValue[],
  expected: readonly HostValue[],
  absolute: number,
): string | undefined {
  if (actual.length !== expected.length) return `${actual.length} outputs, not ${expected.length}`;
  for (const [at, wanted] of expected.entries()) {
    const difference = differenceOf(actual[at] ?? null, wanted, absolute);
    if (difference) return `output ${at} ${difference}`;
  }
  return undefined;
}
