// Changes that leave a model well formed enough to reach its operators.

import type { Random } from '../random.js';
import { resize, shapeOf, TENSOR, typeOf, varyElement, varyShape } from './onnx-tensor.js';
import {
  decode,
  encode,
  type Message,
  message,
  messagesIn,
  mutateFields,
  type Schema,
  setValues,
  textOf,
  valuesOf,
  varyField,
} from './protobuf.js';

/** A field of GraphProto that ONNX lacks, and so skips. Samples keep a call's tensors in it. */
export const FEED = 1000;

const GRAPH = { node: 1, initializer: 5, input: 11, output: 12 } as const;
const NODE = { input: 1, output: 2, operator: 4, attribute: 5, domain: 7 } as const;
const ATTRIBUTE = { name: 1, type: 20 } as const;
const INFO = { name: 1, type: 2 } as const;
const TENSOR_TYPE = { element: 1, shape: 2 } as const;
const OPSET = { version: 2 } as const;
const TYPE_COUNT = 26;
/** Complex numbers and those narrower than a byte, which runtimes test least. */
const RARE_TYPES = [14, 15, 21, 22, 23, 25, 26];

const SCHEMA: Schema = {
  model: { 7: 'graph', 8: 'opset', 25: 'function' },
  function: { 7: 'node', 9: 'opset', 11: 'attribute' },
  graph: { 1: 'node', 5: 'tensor', 11: 'info', 12: 'info', [FEED]: 'tensor' },
  node: { 5: 'attribute' },
  attribute: { 5: 'tensor', 6: 'graph' },
  tensor: { 13: 'pair' },
  info: { 2: 'type' },
  type: { 1: 'tensorType' },
  tensorType: { 2: 'shape' },
  shape: { 1: 'dimension' },
};

export function decodeModel(bytes: Buffer): Message {
  return decode(bytes, 'model', SCHEMA);
}

/** The operators of a model, each with the names of its attributes and its count of inputs. */
export function usesIn(model: Message): string[] {
  return messagesIn(model, 'node').map((node) => {
    const names = messagesIn(node, 'attribute').map((each) => textOf(each, ATTRIBUTE.name));
    return [textOf(node, NODE.operator), ...names, valuesOf(node, NODE.input).length].join();
  });
}

/** Changes attributes, shapes, types, operators and wiring. `donor` is another model. */
export function mutateModel(sample: Buffer, donor: Buffer, random: Random): Buffer {
  const model = decodeModel(sample);
  const some = (kind: string, change: (chosen: Message, random: Random) => void) => (): void => {
    const chosen = random.pick<Message | undefined>(messagesIn(model, kind));
    if (chosen) change(chosen, random);
  };
  const donated = (): Message => random.pick(messagesIn(decodeModel(donor), 'node')) ?? message();
  const attribute = some('attribute', varyAttribute);
  const shape = some('tensor', (tensor) => {
    varyShape(tensor, random);
    declareInput(model, tensor, random);
  });
  random.apply([
    attribute,
    attribute,
    attribute,
    shape,
    shape,
    some('tensor', varyElement),
    some('tensor', varyElement),
    some('tensor', (tensor) => replaceSize(model, random.pick(shapeOf(tensor)), random)),
    some('tensor', (tensor) => replaceType(model, typeOf(tensor), 1 + random.below(TYPE_COUNT))),
    some('tensor', (tensor) => replaceType(model, typeOf(tensor), random.pick(RARE_TYPES))),
    some('graph', fixInputs),
    some('opset', (opset) => setValues(opset, OPSET.version, [BigInt(1 + random.below(27))])),
    some('node', (node) => rewire(node, model, random)),
    some('node', (node) => rename(model, textOf(node, 1 + random.below(2)), random.name())),
    some('node', (node) =>
      copyFields(donated(), node, [NODE.operator, NODE.attribute, NODE.domain]),
    ),
    some('graph', (graph) => append(graph, donated())),
    () => mutateFields(model, random),
  ]);
  return encode(model);
}

function varyAttribute(attribute: Message, random: Random): void {
  const labels: readonly number[] = Object.values(ATTRIBUTE);
  const values = attribute.fields.filter(({ number }) => !labels.includes(number));
  const field = values[random.below(values.length)];
  if (!field) return;
  if (random.oneIn(8)) attribute.fields.splice(attribute.fields.indexOf(field), 1);
  else if (random.oneIn(7)) attribute.fields.push({ ...field });
  else varyField(field, random);
  if (random.oneIn(6)) for (const other of values) Object.assign(other, field);
}

/** Has the input that `feed` is for state its sizes, only its rank, or neither. */
function declareInput(model: Message, feed: Message, random: Random): void {
  const name = textOf(feed, TENSOR.name);
  const info = messagesIn(model, 'info').find((each) => textOf(each, INFO.name) === name);
  const [type] = info ? messagesIn(info, 'tensorType') : [];
  const isOpen = random.oneIn(2);
  const sizes = shapeOf(feed).map((size) => (isOpen ? message() : message([1, BigInt(size)])));
  const shape = message(...sizes.map((size) => [1, size] as const));
  if (type) setValues(type, TENSOR_TYPE.shape, random.oneIn(4) ? [] : [shape]);
}

/** Changes one size wherever it occurs, so that the tensors still suit each other. */
function replaceSize(model: Message, old: number | undefined, random: Random): void {
  const size = random.pick([0, 1, Math.abs(Number(random.integer()))]);
  for (const tensor of messagesIn(model, 'tensor')) {
    const shape = shapeOf(tensor).map((each) => (each === old ? size : each));
    resize(tensor, shape);
    declareInput(model, tensor, random);
  }
}

function replaceType(model: Message, old: number, type: number): void {
  for (const tensor of messagesIn(model, 'tensor')) {
    if (typeOf(tensor) === old) resize(tensor, shapeOf(tensor), type);
  }
  for (const declared of messagesIn(model, 'tensorType')) {
    const isOld = Number(valuesOf(declared, TENSOR_TYPE.element)[0]) === old;
    if (isOld) setValues(declared, TENSOR_TYPE.element, [BigInt(type)]);
  }
}

/** Makes initializers of the call's tensors, which the tracer and the compiler then fold. */
function fixInputs(graph: Message): void {
  const feeds = graph.fields.filter(({ number }) => number === FEED);
  for (const feed of feeds) feed.number = GRAPH.initializer;
  if (feeds.length > 0) setValues(graph, GRAPH.input, []);
}

/** Adds, drops or replaces one of a node's inputs or outputs. */
function rewire(node: Message, model: Message, random: Random): void {
  const side = random.pick([NODE.input, NODE.input, NODE.output]);
  const others = random.pick(messagesIn(model, 'node'));
  const names = [...valuesOf(others, NODE.input), ...valuesOf(others, NODE.output), '', 'fresh'];
  const old: typeof names = valuesOf(node, side);
  const added = random.oneIn(4) ? [] : [random.pick(names)];
  setValues(node, side, old.toSpliced(random.below(old.length + 1), random.below(2), ...added));
}

function rename(model: Message, old: string, name: string): void {
  for (const field of messagesIn(model).flatMap(({ fields }) => fields)) {
    if (Buffer.isBuffer(field.value) && old && `${field.value}` === old) {
      field.value = Buffer.from(name);
    }
  }
}

function copyFields(from: Message, to: Message, numbers: readonly number[]): void {
  for (const number of numbers) setValues(to, number, valuesOf(from, number));
}

/** Passes the graph's first output through one more node. */
function append(graph: Message, node: Message): void {
  const output = graph.fields.find(({ number }) => number === GRAPH.output)?.value;
  if (typeof output !== 'object' || Buffer.isBuffer(output)) return;
  const name = textOf(output, INFO.name);
  setValues(node, NODE.input, valuesOf(node, NODE.input).fill(Buffer.from(name)));
  setValues(node, NODE.output, [`${name}+`]);
  setValues(output, INFO.name, [`${name}+`]);
  graph.fields.push({ number: GRAPH.node, value: node });
}
