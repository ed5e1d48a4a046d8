import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { type Form, quote, TEXT_CODE } from '@tensorport/graph';
import { checkAxisCount } from '@tensorport/graph/ir';
import { dtypeOf, type Message } from '@tensorport/weights-mmap/onnx';
import {
  DIMENSION,
  HOLDER_TYPE,
  MAP_TYPE,
  SHAPE,
  TENSOR_TYPE,
  TYPE,
  VALUE_INFO,
} from './fields.js';
import { describeTypeCode, type Port, STRING_TYPE } from './graph.js';

/** Reads a graph's inputs or outputs. `unsupported` collects the types that a port cannot have. */
export function* readPorts(infos: Iterable<Message>, unsupported: Set<string>): Steps<Port[]> {
  const ports: Port[] = [];
  for (const info of infos) {
    ports.push(yield* readPort(info, unsupported));
    if (isTurnOver()) yield;
  }
  return ports;
}

function* readPort(info: Message, unsupported: Set<string>): Steps<Port> {
  yield* info.index();
  const name = info.string(VALUE_INFO.name);
  const { type, container } = unwrap(info.message(VALUE_INFO.type));
  for (const kind of ['sparse', 'map', 'sequence', 'optional'] as const) {
    if (type?.has(TYPE[kind])) unsupported.add(`the ${kind} type of ${quote(name)}`);
  }
  const tensor = type?.message(TYPE.tensor);
  const code = Number(tensor?.integer(TENSOR_TYPE.elementType) ?? 0);
  const dtype = code === STRING_TYPE ? TEXT_CODE : dtypeOf(code);
  if (code !== 0 && !dtype) unsupported.add(describeTypeCode(code));
  const sizes = tensor?.message(TENSOR_TYPE.shape);
  const port = { name, dtype, shape: sizes && (yield* readShape(sizes)) };
  const form: Form = code === STRING_TYPE ? { ...container, isText: true } : container;
  return Object.keys(form).length > 0 ? { ...port, form } : port;
}

/** What is inside an optional, a sequence and a map, each at most once and in that order. */
function unwrap(outer: Message | undefined): { type: Message | undefined; container: Form } {
  const optional = outer?.message(TYPE.optional);
  const content = optional ? optional.message(HOLDER_TYPE.element) : outer;
  const sequence = content?.message(TYPE.sequence);
  const item = sequence ? sequence.message(HOLDER_TYPE.element) : content;
  const map = optional ? undefined : item?.message(TYPE.map);
  const keys = map?.integer(MAP_TYPE.key) === STRING_TYPE ? 'string' : 'int64';
  return {
    type: map ? map.message(MAP_TYPE.value) : item,
    container: {
      ...(optional && { isOptional: true }),
      ...(sequence && { isSequence: true }),
      ...(map && { keys }),
    },
  };
}

function* readShape(shape: Message): Steps<(number | string)[]> {
  yield* shape.index();
  checkAxisCount(shape.count(SHAPE.dim));
  return Array.from(shape.messages(SHAPE.dim), readDimension);
}

/** Some exporters write -1 for a size that varies. */
function readDimension(dimension: Message): number | string {
  const size = dimension.has(DIMENSION.value) ? Number(dimension.integer(DIMENSION.value)) : -1;
  return size >= 0 ? size : dimension.string(DIMENSION.name) || '?';
}
