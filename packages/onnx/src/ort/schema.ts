// For each field that is translated: its slot in a table of ort.fbs, and its number in onnx.proto.

/** A field that both formats have. */
export type Shared = readonly [slot: number, field: number];

export const SESSION = { version: 0, model: 1 } as const;
export const MODEL = {
  irVersion: [0, 1],
  opsets: [1, 8],
  producer: [2, 2],
  graph: [7, 7],
  metadata: [9, 14],
} as const;
export const OPSET = { domain: [0, 1], version: [1, 2] } as const;
export const ENTRY = { key: [0, 1], value: [1, 2] } as const;
export const GRAPH = {
  initializers: [0, 5],
  values: { slot: 1 },
  nodes: [2, 1],
  inputs: [5, 11],
  outputs: [6, 12],
  sparseInitializers: [7, 15],
  name: { field: 2 },
} as const;
export const NODE = {
  name: [0, 3],
  domain: [2, 7],
  operator: [5, 4],
  inputs: [8, 1],
  outputs: [9, 2],
  attributes: [10, 5],
} as const;
export const ATTRIBUTE = {
  name: [0, 1],
  type: [2, 20],
  float: [3, 2],
  int: [4, 3],
  string: [5, 4],
  tensor: [6, 5],
  graph: [7, 6],
  floats: [8, 7],
  ints: [9, 8],
  strings: [10, 9],
  tensors: [11, 10],
  graphs: [12, 11],
} as const;
export const TENSOR = {
  name: [0, 8],
  dims: [2, 1],
  type: [3, 2],
  bytes: [4, 9],
  strings: [5, 6],
  externalOffset: { slot: 6 },
  externalData: { field: 13 },
  location: { field: 14 },
} as const;
export const SPARSE_TENSOR = { values: [0, 1], indices: [1, 2], dims: [2, 3] } as const;
export const VALUE = { name: [0, 1], type: [2, 2] } as const;
/** A union takes two slots: which of its members it is, and that member. */
export const TYPE = { kind: { slot: 1 }, tensor: [2, 1], sequence: [2, 4], map: [2, 5] } as const;
export const TENSOR_TYPE = { element: [0, 1], shape: [1, 2] } as const;
export const SEQUENCE_TYPE = { item: [0, 1] } as const;
export const MAP_TYPE = { key: [0, 1], value: [1, 2] } as const;
export const SHAPE = { dims: [0, 1] } as const;
export const DIMENSION = { size: { slot: 0 } } as const;
export const SIZE = { kind: { slot: 0 }, value: [1, 1], name: [2, 2] } as const;
