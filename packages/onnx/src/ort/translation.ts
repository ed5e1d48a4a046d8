// The tables of an .ort file as the messages of onnx.proto. Its edges, its kernels' type constraints and
// its records of optimizations that are still to be made only repeat what the nodes say.

import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { badFile, quote, tooMuch, unsupported } from '@tensorport/graph';
import { Copy } from './copy.js';
import type { ProtoWriter } from './proto-writer.js';
import { ATTRIBUTE, ENTRY, GRAPH, MODEL, NODE, OPSET, SESSION, VALUE } from './schema.js';
import type { Table } from './table.js';
import { initializer, sparseTensor, tensor } from './tensors.js';
import { value } from './types.js';

/** Each version so far has only added fields, or changed those that are passed over here. */
const NEWEST_VERSION = 6;
const MAX_NAME_BYTES = 1 << 20;
const MAX_PORTS = 1 << 20;

/** Writes the ModelProto of a file, given its root. */
export function* writeModel(session: Table, out: ProtoWriter): Steps {
  const version = nameOf(session.text(SESSION.version));
  if (!/^\d+/.test(version)) throw badFile('it has no version');
  if (Number.parseInt(version, 10) > NEWEST_VERSION) {
    throw unsupported(`version ${quote(version)} of the .ort format`);
  }
  const model = session.table(SESSION.model);
  if (!model?.has(MODEL.graph[0])) throw badFile('it has no graph');
  const copy = new Copy(model, out);
  copy.int64(MODEL.irVersion);
  copy.text(MODEL.producer);
  yield* copy.table(MODEL.graph, graph);
  yield* copy.leaves(MODEL.opsets, (opset) => {
    opset.text(OPSET.domain);
    opset.int64(OPSET.version);
  });
  yield* copy.leaves(MODEL.metadata, (entry) => {
    entry.text(ENTRY.key);
    entry.text(ENTRY.value);
  });
}

function* graph(copy: Copy): Steps {
  copy.to.string(GRAPH.name.field, 'graph');
  yield* copy.tables(GRAPH.nodes, node);
  yield* copy.tables(GRAPH.initializers, initializer);
  yield* copy.tables(GRAPH.sparseInitializers, sparseTensor);
  const inputs = yield* namesIn(copy.from, GRAPH.inputs[0]);
  const outputs = yield* namesIn(copy.from, GRAPH.outputs[0]);
  const values = yield* valuesNamed(copy.from, [inputs, outputs]);
  for (const name of inputs) yield* copy.nested(values(name), GRAPH.inputs[1], value);
  for (const name of outputs) yield* copy.nested(values(name), GRAPH.outputs[1], value);
}

function* namesIn(table: Table, slot: number): Steps<string[]> {
  const names: string[] = [];
  for (const text of table.texts(slot)) {
    if (names.push(nameOf(text)) > MAX_PORTS) {
      throw tooMuch(`a graph has more than ${MAX_PORTS} inputs or outputs`);
    }
    if (isTurnOver()) yield;
  }
  return names;
}

/** A graph lists the types of all its values together, and its inputs and outputs by name alone. */
function* valuesNamed(table: Table, lists: readonly string[][]): Steps<(name: string) => Table> {
  const found = new Map<string, Table | undefined>();
  for (const name of lists.flat()) {
    found.set(name, undefined);
    if (isTurnOver()) yield;
  }
  for (const candidate of table.tables(GRAPH.values.slot)) {
    const name = nameOf(candidate.text(VALUE.name[0]));
    if (found.has(name)) found.set(name, candidate);
    if (isTurnOver()) yield;
  }
  return (name) => {
    const known = found.get(name);
    if (known) return known;
    throw badFile(`it gives no type for ${quote(name)}`);
  };
}

function nameOf({ buffer, byteOffset, length }: Uint8Array): string {
  if (length > MAX_NAME_BYTES) throw tooMuch(`a name has more than ${MAX_NAME_BYTES} bytes`);
  return Buffer.from(buffer, byteOffset, length).toString();
}

function* node(copy: Copy): Steps {
  yield* copy.texts(NODE.inputs);
  yield* copy.texts(NODE.outputs);
  for (const field of [NODE.name, NODE.operator, NODE.domain]) copy.text(field);
  yield* copy.tables(NODE.attributes, attribute);
}

/** Both formats number the types of attributes alike. */
function* attribute(copy: Copy): Steps {
  copy.text(ATTRIBUTE.name);
  copy.int32(ATTRIBUTE.type);
  switch (copy.from.int32(ATTRIBUTE.type[0])) {
    case 1:
      return copy.float(ATTRIBUTE.float);
    case 2:
      return copy.int64(ATTRIBUTE.int);
    case 3:
      return copy.text(ATTRIBUTE.string);
    case 4:
      return yield* copy.table(ATTRIBUTE.tensor, tensor);
    case 5:
      return yield* copy.table(ATTRIBUTE.graph, graph);
    case 6:
      return copy.floats(ATTRIBUTE.floats);
    case 7:
      return yield* copy.int64s(ATTRIBUTE.ints);
    case 8:
      return yield* copy.texts(ATTRIBUTE.strings);
    case 9:
      return yield* copy.tables(ATTRIBUTE.tensors, tensor);
    case 10:
      return yield* copy.tables(ATTRIBUTE.graphs, graph);
  }
}
