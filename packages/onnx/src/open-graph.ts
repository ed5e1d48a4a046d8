import { type Client, TensorportError } from '@tensorport/core';
import { isTurnOver, paced, type Steps } from '@tensorport/core/backend';
import { type AnyModel, LoadedModel, Signature, within } from '@tensorport/graph';
import { type SourceFiles, TracedSource } from '@tensorport/graph/trace';
import type { OnnxFile } from '@tensorport/weights-mmap/onnx';
import type { LoadModelOptions } from './api.js';
import { inferences } from './inferred-outputs.js';
import { withTruePhases } from './ops/phase.js';
import { withOutputTypes } from './ops/result-types.js';
import { withStreams } from './ops/streams.js';
import { allOperators, checkNode, missingOperators, splitNodes } from './ops/table.js';
import { withForms } from './ops/text/forms.js';
import { withConstantsAsWeights, withLastConstants } from './read/constants.js';
import { inlineFunctions } from './read/functions.js';
import { type Graph, subgraphsOf } from './read/graph.js';
import type { ModelFile } from './read/model.js';
import { inOrder } from './read/order.js';
import { inOneScope, Names } from './read/scopes.js';
import { outputShapes } from './trace/output-shapes.js';
import { frontEndOf } from './trace/segment.js';
import { WholeFile } from './whole-file.js';

/** How many of the things that a model lacks support for an error names. */
const MAX_LISTED = 100;

/** Makes a model of what has been read. It takes over `file`. */
export async function openGraph(
  { file, contents, files }: ReadModel,
  client: Client,
  options?: LoadModelOptions,
): Promise<AnyModel> {
  const isHandedOver = client.formats.includes('onnx');
  const declared = options?.looseScalars ? withLooseScalars(contents) : contents;
  const { graph, signature } = await prepare(declared, isHandedOver, options?.signal).catch(
    (error: unknown) => {
      options?.signal?.throwIfAborted();
      throw within(file.name, error);
    },
  );
  const ranges = signature.checkRanges(options?.shapes);
  const source = isHandedOver
    ? await WholeFile.open(file, client, ranges)
    : await TracedSource.open({ ...frontEndOf(graph), files }, client, options);
  const model = new LoadedModel(client, signature, source, file, options);
  if (!isHandedOver)
    inferences.set(
      model,
      outputShapes.bind(undefined, { ...graph, inputs: contents.graph.inputs }),
    );
  return model;
}

/** What a file holds, once nothing that happens to the file can reach it. */
interface ReadModel {
  readonly file: OnnxFile;
  readonly contents: ModelFile;
  readonly files: SourceFiles | undefined;
}

async function prepare(
  file: ModelFile,
  isHandedOver: boolean,
  signal: AbortSignal | undefined,
): Promise<{ graph: Graph; signature: Signature }> {
  const graph = isHandedOver
    ? withoutOverrides(file.graph)
    : await paced(arrange(await supportedGraph(file, signal), file), signal);
  return { graph, signature: new Signature(graph, file.texts) };
}

/** The graph with no functions, once all of its operators are loaded. */
async function supportedGraph(file: ModelFile, signal: AbortSignal | undefined): Promise<Graph> {
  const whole = await paced(inlineFunctions(file.graph, file.functions), signal);
  let missing = await paced(missingOperators(whole), signal);
  if (missing.size > 0) {
    await allOperators();
    missing = await paced(missingOperators(whole), signal);
  }
  checkSupported([...[...missing].sort(), ...file.unsupported]);
  return whole;
}

/** The graph as the tracer takes it: checked, in order, and in one scope. */
function* arrange(whole: Graph, file: ModelFile): Steps<Graph> {
  yield* checkNodes(whole);
  const graph = yield* withConstantsAsWeights(yield* inOrder(yield* withLastConstants(whole)));
  const names = yield* Names.of(graph);
  const typed = yield* withForms(yield* inOneScope(graph, names), file.texts);
  const mended = yield* withTruePhases(yield* withOutputTypes(typed), names);
  return yield* withStreams(yield* splitNodes(mended, names));
}

const NCHWC_ADVICE =
  ' onnxruntime saved it at the optimization level "all", with its weights in a layout for one CPU (NCHWc).' +
  ' Load the original model, or save it again at the level "extended".';

function checkSupported(missing: readonly string[]): void {
  if (missing.length === 0) return;
  const more = missing.length > MAX_LISTED ? [`and ${missing.length - MAX_LISTED} more`] : [];
  const list = [...missing.slice(0, MAX_LISTED), ...more].join(', ');
  const advice = missing.some((name) => name.startsWith('com.microsoft.nchwc.'))
    ? NCHWC_ADVICE
    : '';
  throw new TensorportError('UNSUPPORTED', `it uses what is not supported: ${list}.${advice}`);
}

function* checkNodes(graph: Graph): Steps<void> {
  for (const node of graph.nodes) {
    checkNode(node);
    for (const subgraph of subgraphsOf(node)) yield* checkNodes(subgraph);
    if (isTurnOver()) yield;
  }
}

function withLooseScalars(file: ModelFile): ModelFile {
  const inputs = file.graph.inputs.map((port) =>
    port.shape?.length === 0 ? { ...port, shape: undefined } : port,
  );
  return { ...file, graph: { ...file.graph, inputs } };
}

/** A plan holds its initializers, so no feed can take their place. */
function withoutOverrides(graph: Graph): Graph {
  return { ...graph, inputs: graph.inputs.filter(({ name }) => !graph.weights.has(name)) };
}
