import { arrayOver, isBytes, isTurnOver, paced, type Steps } from '@tensorport/core/backend';
import { badFile, Texts, within } from '@tensorport/graph';
import {
  type ExternalRange,
  evict,
  type Message,
  type OnnxFile,
  readColumn,
  readTensor,
  type StoredTensor,
} from '@tensorport/weights-mmap/onnx';
import { ATTRIBUTE, FUNCTION, GRAPH, MODEL, NODE, OPSET, TENSOR } from './fields.js';
import { checkNesting, functionKey, type LocalFunction } from './functions.js';
import {
  type Attribute,
  describeTypeCode,
  type Graph,
  type Node,
  STRING_TYPE,
  type Weight,
} from './graph.js';
import { Lists } from './lists.js';
import { readPorts } from './ports.js';
import { SparseTensors } from './sparse.js';
import { textWeight } from './text-weight.js';

/** The field that holds an attribute's value, by the code in its `type`. */
const VALUE_FIELDS = [undefined, 'f', 'i', 's', 't', 'g', 'floats', 'ints', 'strings'] as const;

/** For a domain that a model uses and does not import, onnxruntime takes the newest set that it has. */
const IMPLIED_OPSETS: ReadonlyMap<string, number> = new Map([
  ['', 26],
  ['ai.onnx.ml', 5],
  ['com.microsoft', 1],
]);

/** Most nodes share these, which spares the garbage collector. */
const NO_ATTRIBUTES: Node['attributes'] = new Map();
const NO_CAPTURES: Node['captures'] = [];

/** What a file holds. */
export interface ModelFile {
  readonly graph: Graph;
  /** By `functionKey`. */
  readonly functions: ReadonlyMap<string, LocalFunction>;
  /** What the file uses that has no place in a `Graph`. The graph is whole only if this is empty. */
  readonly unsupported: ReadonlySet<string>;
  /** Every tensor in it, with those of attributes, subgraphs and functions. */
  readonly tensors: readonly Held[];
  /** Numbers its strings. */
  readonly texts: Texts;
  /** All of the ModelProto. */
  readonly bytes: Uint8Array;
}

/** Bytes that `keep` moves. */
interface Held {
  bytes: Uint8Array;
  evict?(): Promise<void>;
  /** Where they came from, if that is another file. */
  readonly external?: ExternalRange | undefined;
}

interface Context {
  /** Those of a function, if the place is in one, and then the model's. */
  readonly opsets: readonly ReadonlyMap<string, number>[];
  readonly unsupported: Set<string>;
  readonly tensors: Held[];
  /** Weights whose bytes are still to be found in another file. */
  readonly external: Map<StoredTensor, Held>;
  readonly texts: Texts;
  readonly lists: Lists;
  readonly sparse: SparseTensors;
  readonly depth: number;
}

export async function readModel(file: OnnxFile): Promise<ModelFile> {
  const { contents, found } = await readMainFile(file);
  const views = await file.viewExternal([...found.external.keys()]);
  for (const [position, weight] of [...found.external.values()].entries()) {
    weight.bytes = views[position] as Uint8Array;
  }
  await paced(found.sparse.fill()).catch((error) => Promise.reject(within(file.name, error)));
  return {
    ...contents,
    unsupported: found.unsupported,
    tensors: found.tensors,
    texts: found.texts,
  };
}

/** The other files that hold the model's tensors. None of them is opened. */
export async function externalLocations(file: OnnxFile): Promise<string[]> {
  const { external } = (await readMainFile(file)).found;
  return [...new Set([...external.keys()].map(({ data }) => (data as ExternalRange).location))];
}

async function readMainFile(file: OnnxFile): Promise<{
  contents: Pick<ModelFile, 'graph' | 'functions' | 'bytes'>;
  found: Omit<Context, 'opsets'>;
}> {
  const found: Omit<Context, 'opsets'> = {
    unsupported: new Set(),
    tensors: [],
    external: new Map(),
    texts: new Texts(),
    lists: new Lists(),
    sparse: new SparseTensors(),
    depth: 0,
  };
  const contents = await file.parse(function* (model, main, bytes) {
    const opsets = yield* readOpsets(model.messages(MODEL.opsetImport));
    if (opsets.size === 0) throw badFile('it names no operator set');
    const context = { ...found, opsets: [opsets, IMPLIED_OPSETS] };
    const graph = yield* readGraph(main, context);
    const functions = yield* readFunctions(model, context);
    yield* found.lists.fill();
    return { graph, functions, bytes };
  });
  return { contents, found };
}

/** Moves bytes out of their files, so that nothing that happens to those reaches the model. */
export async function keep(file: OnnxFile, tensors: readonly Held[]): Promise<void> {
  const kept = await file.keep(tensors.map(({ bytes }) => bytes));
  tensors.forEach((tensor, position) => {
    const bytes = kept[position] as Uint8Array;
    tensor.bytes = bytes;
    tensor.evict = () => evict(bytes);
  });
}

function* readOpsets(imports: Iterable<Message>): Steps<Map<string, number>> {
  const opsets = new Map<string, number>();
  for (const opset of imports) {
    opsets.set(domainOf(opset.string(OPSET.domain)), Number(opset.integer(OPSET.version)));
    if (isTurnOver()) yield;
  }
  return opsets;
}

function* readFunctions(model: Message, outer: Context): Steps<Map<string, LocalFunction>> {
  const functions = new Map<string, LocalFunction>();
  for (const message of model.messages(MODEL.functions)) {
    yield* message.index();
    const own = yield* readOpsets(message.messages(FUNCTION.opsetImport));
    const context = { ...outer, opsets: [own, ...outer.opsets] };
    const key = functionKey({
      domain: domainOf(message.string(FUNCTION.domain)),
      operator: message.string(FUNCTION.name),
      overload: message.string(FUNCTION.overload),
    });
    functions.set(key, {
      inputs: yield* message.strings(FUNCTION.input),
      outputs: yield* message.strings(FUNCTION.output),
      defaults: yield* readAttributes(message.messages(FUNCTION.defaults), context),
      nodes: yield* readNodes(message.messages(FUNCTION.node), context),
    });
    if (isTurnOver()) yield;
  }
  return functions;
}

function domainOf(name: string): string {
  return name === 'ai.onnx' ? '' : name;
}

function* readGraph(graph: Message, context: Context): Steps<Graph> {
  checkNesting(context.depth);
  yield* graph.index();
  const weights = new Map<string, Weight>();
  for (const tensor of graph.messages(GRAPH.initializer)) {
    const { name, weight } = yield* readWeight(tensor, context);
    if (weight) weights.set(name, weight);
    if (isTurnOver()) yield;
  }
  for (const tensor of graph.messages(GRAPH.sparseInitializer)) {
    const { name, weight } = yield* context.sparse.read(tensor, (part) => toWeight(part, context));
    weights.set(name, weight);
    if (isTurnOver()) yield;
  }
  const nodes = yield* readNodes(graph.messages(GRAPH.node), context);
  const inputs = yield* readPorts(graph.messages(GRAPH.input), context.unsupported);
  const outputs = yield* readPorts(graph.messages(GRAPH.output), context.unsupported);
  return { inputs, outputs, weights, nodes };
}

function* readWeight(
  tensor: Message,
  context: Context,
): Steps<{ name: string; weight: Weight | undefined }> {
  const stored = yield* readTensor(tensor);
  const { name, shape } = stored;
  if (stored.typeCode !== STRING_TYPE) return { name, weight: toWeight(stored, context) };
  const strings = yield* tensor.strings(TENSOR.strings);
  return { name, weight: yield* textWeight(shape, strings, context.texts) };
}

function toWeight(
  stored: StoredTensor,
  { unsupported, tensors, external }: Context,
): Weight | undefined {
  const { dtype, shape, data } = stored;
  if (!dtype) {
    unsupported.add(describeTypeCode(stored.typeCode));
    return undefined;
  }
  const weight = isBytes(data)
    ? { dtype, shape, bytes: data }
    : { dtype, shape, bytes: new Uint8Array(0), external: data };
  if (!isBytes(data)) external.set(stored, weight);
  tensors.push(weight);
  return weight;
}

function* readNodes(messages: Iterable<Message>, context: Context): Steps<Node[]> {
  const nodes: Node[] = [];
  for (const node of messages) {
    nodes.push(yield* readNode(node, context));
    if (isTurnOver()) yield;
  }
  return nodes;
}

function* readNode(node: Message, context: Context): Steps<Node> {
  yield* node.index();
  const inputs = yield* node.strings(NODE.input);
  const outputs = yield* node.strings(NODE.output);
  const attributes = node.has(NODE.attribute)
    ? yield* readAttributes(node.messages(NODE.attribute), context)
    : NO_ATTRIBUTES;
  return nodeOf(node, { inputs, outputs, attributes }, context);
}

/** Apart from the generator, which V8 would otherwise take long to optimize. */
function nodeOf(
  node: Message,
  { inputs, outputs, attributes }: Pick<Node, 'inputs' | 'outputs' | 'attributes'>,
  context: Context,
): Node {
  const domain = domainOf(node.string(NODE.domain));
  return {
    name: node.string(NODE.name),
    operator: node.string(NODE.opType),
    domain,
    overload: node.string(NODE.overload),
    opset: context.opsets.find((opsets) => opsets.has(domain))?.get(domain) ?? 0,
    inputs,
    outputs,
    attributes,
    captures: NO_CAPTURES,
  };
}

function* readAttributes(
  messages: Iterable<Message>,
  context: Context,
): Steps<Map<string, Attribute>> {
  const attributes = new Map<string, Attribute>();
  for (const attribute of messages) {
    const column = yield* readColumn(attribute);
    if (column) attributes.set(column.name, { kind: 'column', value: column });
    else {
      yield* attribute.index();
      attributes.set(attribute.string(ATTRIBUTE.name), yield* readAttribute(attribute, context));
    }
    if (isTurnOver()) yield;
  }
  return attributes;
}

function* readAttribute(attribute: Message, context: Context): Steps<Attribute> {
  const reference = attribute.string(ATTRIBUTE.reference);
  if (reference) return { kind: 'reference', value: reference };
  const sparse = attribute.message(ATTRIBUTE.sparse);
  if (sparse) {
    const { weight } = yield* context.sparse.read(sparse, (part) => toWeight(part, context));
    return { kind: 'tensor', value: weight };
  }
  // The oldest files give no type, and some writers leave out a value of zero.
  const field = attribute.has(ATTRIBUTE.type)
    ? VALUE_FIELDS[Number(attribute.integer(ATTRIBUTE.type))]
    : VALUE_FIELDS.find((name) => name && attribute.has(ATTRIBUTE[name]));
  const { lists } = context;
  switch (field) {
    case 'i':
      return { kind: 'integers', value: [attribute.integer(ATTRIBUTE.i)] };
    case 'ints':
      return { kind: 'integers', value: yield* lists.integers(attribute, ATTRIBUTE.ints) };
    case 'f':
      return {
        kind: 'floats',
        value: [
          arrayOver('float32', (yield* attribute.fixed(ATTRIBUTE.f, 4)).subarray(-4))[0] ?? 0,
        ],
      };
    case 'floats':
      return { kind: 'floats', value: lists.floats(yield* attribute.fixed(ATTRIBUTE.floats, 4)) };
    case 's':
      return { kind: 'strings', value: [attribute.string(ATTRIBUTE.s)] };
    case 'strings':
      return { kind: 'strings', value: yield* attribute.strings(ATTRIBUTE.strings) };
    case 't': {
      const tensor = attribute.message(ATTRIBUTE.t);
      const value = tensor && (yield* readWeight(tensor, context)).weight;
      return value ? { kind: 'tensor', value } : { kind: 'other', value };
    }
    case 'g': {
      const graph = attribute.message(ATTRIBUTE.g);
      const value = graph && (yield* readGraph(graph, { ...context, depth: context.depth + 1 }));
      return value ? { kind: 'graph', value } : { kind: 'other', value };
    }
    default:
      return { kind: 'other', value: undefined };
  }
}
