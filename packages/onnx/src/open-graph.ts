import { TensorportError } from '@tensorport/core';
import { paced, type Steps } from '@tensorport/core/backend';
import type { OnnxFile } from '@tensorport/weights-mmap/onnx';
import type { LoadModelOptions, Model } from './api.js';
import { unsupported, within } from './errors.js';
import { defaultClient } from './model/default-client.js';
import { Handover } from './model/handover.js';
import { Lowering } from './model/lowering.js';
import { LoadedModel } from './model/model.js';
import { Signature } from './model/signature.js';
import { withStreams } from './ops/streams.js';
import { checkNode, missingOperators, splitNodes } from './ops/table.js';
import { inlineFunctions } from './read/functions.js';
import { type Graph, subgraphsOf } from './read/graph.js';
import { type ModelFile, readModel } from './read/model.js';
import { inOrder } from './read/order.js';
import { inOneScope, Names } from './read/scopes.js';

/** How many of the things that a model lacks support for an error names. */
const MAX_LISTED = 100;

/** Opens a file that is ONNX. The model takes over `file`. */
export async function openGraph(file: OnnxFile, options?: LoadModelOptions): Promise<Model> {
  const contents = await readModel(file);
  const client = options?.client ?? (await defaultClient());
  const isHandedOver = client.formats.includes('onnx');
  if (isHandedOver && options?.seed !== undefined) {
    throw unsupported(`a seed on the ${client.backend} client, which runs the file itself,`);
  }
  const graph = isHandedOver
    ? withoutOverrides(contents.graph)
    : await paced(check(file.name, contents), options?.signal);
  const signature = naming(file.name, () => new Signature(graph));
  const ranges = signature.checkRanges(options?.shapes);
  const runner = isHandedOver
    ? await Handover.open(file, client, ranges)
    : new Lowering(graph, client, options);
  return new LoadedModel(client, signature, runner, file, options?.queueLimit);
}

function* check(name: string, file: ModelFile): Steps<Graph> {
  const whole = yield* namingSteps(name, inlineFunctions(file.graph, file.functions));
  const missing = [...[...(yield* missingOperators(whole))].sort(), ...file.unsupported];
  if (missing.length > 0) {
    const more = missing.length > MAX_LISTED ? [`and ${missing.length - MAX_LISTED} more`] : [];
    const detail = `${name} uses what is not supported: ${[...missing.slice(0, MAX_LISTED), ...more].join(', ')}.`;
    throw new TensorportError('UNSUPPORTED', detail);
  }
  return yield* namingSteps(name, arrange(whole));
}

function* arrange(given: Graph): Steps<Graph> {
  yield* checkNodes(given);
  const graph = yield* inOrder(given);
  const names = new Names(graph);
  return yield* withStreams(yield* splitNodes(yield* inOneScope(graph, names), names));
}

function* checkNodes(graph: Graph): Steps<void> {
  for (const node of graph.nodes) {
    checkNode(node);
    for (const subgraph of subgraphsOf(node)) yield* checkNodes(subgraph);
    yield;
  }
}

/** A plan holds its initializers, so no feed can take their place. */
function withoutOverrides(graph: Graph): Graph {
  return { ...graph, inputs: graph.inputs.filter(({ name }) => !graph.weights.has(name)) };
}

function naming<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw within(name, error);
  }
}

function* namingSteps<T>(name: string, steps: Steps<T>): Steps<T> {
  try {
    return yield* steps;
  } catch (error) {
    throw within(name, error);
  }
}
