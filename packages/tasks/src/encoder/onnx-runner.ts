// Runs an exported graph as it is, and pools its states in a second one.

import { join } from 'node:path';
import type { Tensor, TensorSpec } from '@tensorport/core';
import { formatType } from '@tensorport/core/backend';
import { convert } from '@tensorport/graph/ir';
import { type Blueprint, buildModel } from '@tensorport/graph/trace';
import { COUNT, readOptionalJson, Settings } from '@tensorport/llm/tools';
import { loadModel } from '@tensorport/onnx';
import { describeModel } from '@tensorport/onnx/tools';
import * as v from 'valibot';
import type { Pooling } from '../api.js';
import { findArchitecture } from './architectures.js';
import type { EncoderOptions } from './encoder.js';
import { chooseOutput, feederOf, notAnEncoder } from './onnx-ports.js';
import { pooled } from './pooling.js';
import { type Runner, readFloats, unpooledOf } from './runner.js';

const MAX_CONFIG_BYTES = 1 << 20;
const MOST_TOKENS = 2 ** 31;

export async function openOnnxRunner(
  folder: string,
  path: string,
  { client, output, signal }: EncoderOptions,
): Promise<Runner> {
  const { firstPosition, ...limits } = await readLimits(folder);
  const isApart = await keepsTextsApart(path, signal);
  const model = await loadModel(path, { client, signal });
  try {
    const feedsFor = feederOf(path, model.inputs, firstPosition);
    const port = chooseOutput(path, model.outputs, output);
    const pooling =
      output !== 'logits' && port.shape.length === 3
        ? await buildModel(poolingBlueprint(port, output), client)
        : undefined;
    const outputs = [port.name];
    return {
      ...limits,
      typeCount: undefined,
      takesBatches: isApart && model.inputs.every(({ shape }) => typeof shape[0] !== 'number'),
      async run(texts, signal) {
        using results = await model.run(feedsFor(texts), { outputs, signal });
        const states = results[port.name] as Tensor;
        if (states.shape[0] !== texts.length) {
          throw notAnEncoder(path, `it gives ${formatType(states)} for ${texts.length} texts`);
        }
        using pools = await pooling?.run({ states, unpooled: unpooledOf(texts) }, { signal });
        return await readFloats(pools?.rows ?? states);
      },
      [Symbol.asyncDispose]: async () =>
        void (await Promise.all([model.dispose(), pooling?.dispose()])),
    };
  } catch (error) {
    await model.dispose();
    throw error;
  }
}

/** What config.json says, if there is one. */
async function readLimits(
  folder: string,
): Promise<Pick<Runner, 'maxLength' | 'vocabularySize'> & { firstPosition: number }> {
  const path = join(folder, 'config.json');
  const config = await readOptionalJson(path, v.record(v.string(), v.unknown()), MAX_CONFIG_BYTES);
  const architecture = findArchitecture(config);
  const settings = new Settings(path, {
    pad_token_id: architecture?.defaults.pad_token_id,
    ...config,
  });
  const firstPosition = architecture?.firstPosition?.(settings) ?? 0;
  const placeCount =
    settings.find('max_position_embeddings', COUNT) ?? settings.find('n_positions', COUNT);
  return {
    firstPosition,
    maxLength: placeCount && Math.max(placeCount - firstPosition, 1),
    vocabularySize: settings.find('vocab_size', COUNT) ?? MOST_TOKENS,
  };
}

/** Dynamic quantization takes one scale from all the texts of a run. */
async function keepsTextsApart(path: string, signal: AbortSignal | undefined): Promise<boolean> {
  const summary = await describeModel(path, { signal });
  return (
    summary.kind === 'onnx' &&
    !summary.operators.some(({ name }) => name.startsWith('DynamicQuantize'))
  );
}

function poolingBlueprint(
  { dtype }: TensorSpec,
  poolings: readonly Pooling[],
): Blueprint<'states' | 'unpooled', 'rows'> {
  return {
    inputs: {
      states: { dtype, shape: ['texts', 'length', 'depth'] },
      unpooled: { dtype: 'int32', shape: ['texts'] },
    },
    outputs: { rows: { dtype: 'float32', shape: ['texts', 'width'] } },
    // biome-ignore lint/correctness/useYield: it makes a few values.
    *build({ states, unpooled }) {
      return { rows: pooled(convert(states, 'float32'), unpooled, poolings) };
    },
  };
}
