// Runs a folder of safetensors, as one graph from tokens to rows.

import { type Tensor, TensorportError } from '@tensorport/core';
import { paced } from '@tensorport/core/backend';
import { reshape, sizeOf } from '@tensorport/graph/ir';
import { type Blueprint, buildModel } from '@tensorport/graph/trace';
import { type Checkpoint, type Layer, linear, OBJECT, openFolder } from '@tensorport/llm/tools';
import type { Pooling } from '../api.js';
import { architectureOf, hasOwnCode } from './architectures.js';
import type { EncoderOptions } from './encoder.js';
import type { Choice, EncoderArchitecture, Network } from './networks/network.js';
import { choiceOf, pooled, rowsAt } from './pooling.js';
import { type Runner, readFloats, stacked, unpooledOf } from './runner.js';

/** What follows the last hidden states. */
interface Ending {
  readonly reads: Choice | readonly Pooling[];
  readonly finish?: Layer;
  readonly width: number;
}

export async function openBuiltRunner(
  folder: string,
  { client, output, signal }: EncoderOptions,
): Promise<Runner> {
  // The views of its files outlive it.
  using checkpoint = await openFolder(folder, (name, _, path) => architectureOf(name, path), {
    signal,
  });
  const { dialect, settings, tensors } = checkpoint;
  if (hasOwnCode(settings.find('auto_map', OBJECT))) {
    throw settings.unsupported(
      'auto_map',
      'The model has code of its own. An export of it to ONNX may run.',
    );
  }
  const network = await paced(dialect.read(checkpoint), signal);
  tensors.checkAllRead(dialect.unused);
  const ending =
    output === 'logits'
      ? readHead(folder, checkpoint, dialect, network.width)
      : { reads: choiceOf(output) ?? output, width: output.length * network.width };
  const model = await buildModel(blueprintOf(network, ending), client, { signal });
  const { maxLength, vocabularySize, typeCount } = network;
  return {
    maxLength,
    vocabularySize,
    typeCount,
    takesBatches: true,
    async run(texts, signal) {
      const feeds = {
        tokens: stacked(texts, ({ tokens }) => tokens),
        types: stacked(texts, ({ types }) => (typeCount ? types : undefined)),
        // A head reads the prompt too.
        unpooled: unpooledOf(output === 'logits' ? texts.map(() => ({})) : texts),
      };
      using results = await model.run(feeds, { signal });
      return await readFloats(results.rows as Tensor);
    },
    [Symbol.asyncDispose]: () => model.dispose(),
  };
}

function readHead(
  folder: string,
  checkpoint: Checkpoint,
  architecture: EncoderArchitecture,
  depth: number,
): Ending {
  const { tensors } = checkpoint;
  if (!tensors.has('cls_output')) {
    throw new TensorportError('UNSUPPORTED', `${folder} has no head that classifies a text.`, {
      fix: 'Use a model that was trained to classify or to rerank, or load this one as an embedder.',
    });
  }
  const { reads, prepare, hasBias } = architecture.readHead(checkpoint, depth);
  const width = Math.max(tensors.rowCountOf('cls_output'), 1);
  const score = linear(tensors, 'cls_output', [width, depth], hasBias);
  return {
    reads: reads === 'mean' ? [reads] : reads,
    finish: (x) => score(prepare?.(x) ?? x),
    width,
  };
}

function blueprintOf(
  network: Network,
  { reads, finish, width }: Ending,
): Blueprint<'tokens' | 'types' | 'unpooled', 'rows'> {
  const forEachToken = { dtype: 'int32', shape: ['texts', 'length'] } as const;
  return {
    inputs: {
      tokens: forEachToken,
      types: forEachToken,
      unpooled: { dtype: 'int32', shape: ['texts'] },
    },
    outputs: { rows: { dtype: 'float32', shape: ['texts', width] } },
    *build({ tokens, ...others }) {
      const [count, length] = [sizeOf(tokens, 0), sizeOf(tokens, 1)];
      const [types, unpooled] = [
        reshape(others.types, tokens.shape),
        reshape(others.unpooled, [count]),
      ];
      const texts = { tokens, types, length, unpooled };
      const isChoice = typeof reads === 'function';
      const states = yield* network.states(
        texts,
        isChoice ? rowsAt(reads(texts), length) : (all) => all,
      );
      const rows = isChoice
        ? states
        : pooled(reshape(states, [count, length, network.width]), unpooled, reads);
      return { rows: finish?.(rows) ?? rows };
    },
  };
}
