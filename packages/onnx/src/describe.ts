import type { AbortOptions } from '@tensorport/core';
import {
  type EnvelopeHeader,
  isTurnOver,
  paced,
  readEnvelope,
  type Steps,
} from '@tensorport/core/backend';
import { Container, formOf, isSavedModel, type Shapes, type ValueSpec } from '@tensorport/graph';
import type { OnnxFile } from '@tensorport/weights-mmap/onnx';
import { openModelFile } from './ort/open.js';
import { inlineFunctions } from './read/functions.js';
import { type Graph, type Port, subgraphsOf } from './read/graph.js';
import { externalLocations, readModel } from './read/model.js';
import { embeddedIn } from './source-files.js';

/** A file may leave out the type or the shape. */
type PortSummary = Partial<ValueSpec> & { name: string };

/** What both kinds of file have. An input that is `optional` has an initializer. */
interface Summary {
  readonly inputs: readonly (PortSummary & { optional: boolean })[];
  readonly outputs: readonly PortSummary[];
  readonly weights: { readonly count: number; readonly byteLength: number };
}

/** How many nodes use an operator. `domain` is empty for the standard's own. */
interface OperatorUse {
  readonly domain: string;
  readonly name: string;
  readonly opset: number;
  count: number;
}

/**
 * What an ONNX file holds.
 * @public
 */
export interface GraphSummary extends Summary {
  readonly kind: 'onnx';
  /** With those of subgraphs and of the model's functions, the most used first. */
  readonly operators: readonly OperatorUse[];
}

/**
 * What a saved model says of itself.
 * @public
 */
export interface SavedSummary extends Summary {
  readonly kind: 'saved-model';
  readonly backend: string;
  /** False if it also takes smaller shapes than those in `shapes`. */
  readonly exact: boolean;
  /** Empty, as `programs` is, for a model that was saved with no code and takes any shape. */
  readonly shapes: readonly Shapes[];
  readonly programs: readonly EnvelopeHeader[];
}

/**
 * Reads an ONNX file or a saved model, whether or not it could run here. It starts no backend, so
 * the code in a saved model is never loaded.
 * @public
 */
export async function describeModel(
  path: string,
  { signal }: AbortOptions = {},
): Promise<GraphSummary | SavedSummary> {
  using file = await openModelFile(path, { signal });
  const describe = isSavedModel(file) ? describeSaved : describeGraph;
  return await describe(file, signal).finally(() => file.checkUnchanged());
}

/**
 * The files that an ONNX model keeps weights in, as it spells them. They need not exist yet.
 * @public
 */
export async function externalDataOf(path: string): Promise<string[]> {
  using file = await openModelFile(path, undefined);
  return isSavedModel(file) ? [] : await externalLocations(file);
}

async function describeGraph(file: OnnxFile, signal?: AbortSignal): Promise<GraphSummary> {
  const contents = await readModel(file);
  const graph = await paced(inlineFunctions(contents.graph, contents.functions), signal);
  const uses = new Map<string, OperatorUse>();
  const sizes: number[] = [];
  await paced(takeCensus(graph, uses, sizes), signal);
  return {
    kind: 'onnx',
    inputs: graph.inputs.map((port) => ({
      ...summaryOf(port),
      optional: graph.weights.has(port.name),
    })),
    outputs: graph.outputs.map(summaryOf),
    weights: totalOf(sizes),
    operators: [...uses.values()].sort((a, b) => b.count - a.count),
  };
}

function summaryOf({ name, dtype, shape, form }: Port): PortSummary {
  return { name, dtype, shape, ...formOf({ form }) };
}

function* takeCensus(graph: Graph, uses: Map<string, OperatorUse>, weightSizes: number[]): Steps {
  for (const { bytes } of graph.weights.values()) weightSizes.push(bytes.length);
  for (const node of graph.nodes) {
    const { domain, operator: name, opset } = node;
    const key = JSON.stringify([domain, name, opset]);
    const use = uses.get(key) ?? { domain, name, opset, count: 0 };
    use.count++;
    uses.set(key, use);
    for (const subgraph of subgraphsOf(node)) yield* takeCensus(subgraph, uses, weightSizes);
    if (isTurnOver()) yield;
  }
}

async function describeSaved(file: OnnxFile, signal?: AbortSignal): Promise<SavedSummary> {
  const container = await Container.open(file, signal);
  await container.verify(signal);
  const { backend, signature, exact = false, variants, weights, source } = container.header;
  const graph = source && (await describeGraph(embeddedIn(file, container, source), signal));
  const programs: EnvelopeHeader[] = [];
  const shapes = new Map<string, Shapes>();
  for (const { program, parameters } of variants) {
    const largest = Object.fromEntries(parameters.map(({ name, largest }) => [name, largest]));
    shapes.set(JSON.stringify(largest), largest);
    if (!program) continue;
    const code = container.view(program.executable);
    programs.push((await readEnvelope(code, signal)).header);
  }
  const optional = new Set(signature.optional);
  return {
    kind: 'saved-model',
    inputs:
      graph?.inputs ??
      signature.inputs.map((port) => ({ ...port, optional: optional.has(port.name) })),
    outputs: graph?.outputs ?? signature.outputs,
    weights: graph?.weights ?? totalOf(weights.map(({ byteLength }) => byteLength)),
    backend,
    exact,
    shapes: [...shapes.values()],
    programs,
  };
}

function totalOf(sizes: readonly number[]): Summary['weights'] {
  return { count: sizes.length, byteLength: sizes.reduce((sum, size) => sum + size, 0) };
}
