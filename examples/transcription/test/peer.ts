import { InferenceSession, Tensor } from 'onnxruntime-node';

/** A model on onnxruntime-node, behind the interface that decoding uses. */
export async function openPeer(path) {
  const session = await InferenceSession.create(path, { logSeverityLevel: 3 });
  const unwrap = ({ tensor, dtype, data, shape }) => tensor ?? new Tensor(dtype, data, shape);
  const wrap = (tensor) => ({
    tensor,
    shape: tensor.dims,
    read: async ({ offset }) => tensor.data.slice(offset),
  });
  const each = (record, change) =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
  return {
    async run(feeds, { outputs }) {
      const results = await session.run(each(feeds, unwrap), outputs);
      return { ...each(results, wrap), [Symbol.dispose]() {} };
    },
    [Symbol.asyncDispose]: () => session.release(),
  };
}
