import type * as onnxruntime from 'onnxruntime-node';
import type { Feeds, Output, Outputs, Session } from './session.js';
import { splitState } from './state.js';

type Library = Pick<typeof onnxruntime, 'InferenceSession' | 'Tensor'>;
type Tensors = Readonly<Record<string, onnxruntime.Tensor>>;

/** Loads an ONNX model through onnxruntime's API, with default options. */
export async function openSession(library: Library, source: string | Uint8Array): Promise<Session> {
  // The two are separate overloads, and neither takes the union.
  const session = await (typeof source === 'string'
    ? library.InferenceSession.create(source)
    : library.InferenceSession.create(source));
  return {
    async run(feeds, names) {
      const inputs = tensorsOf(library, feeds);
      return read(await (names ? session.run(inputs, names) : session.run(inputs)));
    },
    series(first, links) {
      let state = tensorsOf(library, first);
      return {
        async run(feeds) {
          const split = splitState(
            await session.run({ ...tensorsOf(library, feeds), ...state }),
            links,
          );
          state = split.state;
          return read(split.others);
        },
        [Symbol.dispose]() {},
      };
    },
    [Symbol.asyncDispose]: () => session.release(),
  };
}

function tensorsOf({ Tensor }: Library, feeds: Feeds): Tensors {
  const tensors: Record<string, onnxruntime.Tensor> = {};
  for (const [name, { dtype, data, shape }] of Object.entries(feeds)) {
    tensors[name] = new Tensor(dtype as onnxruntime.Tensor.Type, data, shape);
  }
  return tensors;
}

function read(tensors: Tensors): Outputs {
  const outputs: Record<string, Output> = {};
  for (const [name, { dims, data }] of Object.entries(tensors)) {
    outputs[name] = { shape: dims, data: data as Output['data'] };
  }
  return outputs;
}
