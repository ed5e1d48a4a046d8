import { InferenceSession, Tensor } from 'onnxruntime-node';
import type { Output, Session } from './session.js';

// onnxruntime otherwise uploads usage data. It reads this when the first session is created.
process.env.ORT_DISABLE_TELEMETRY = '1';

/** Loads an ONNX model on onnxruntime-node, with default options. */
export async function openPeer(source: string | Uint8Array): Promise<Session> {
  // The two are separate overloads, and neither takes the union.
  const session = await (typeof source === 'string'
    ? InferenceSession.create(source)
    : InferenceSession.create(source));
  return {
    async run(feeds, names) {
      const inputs: Record<string, Tensor> = {};
      for (const [name, { dtype, data, shape }] of Object.entries(feeds)) {
        inputs[name] = new Tensor(dtype as Tensor.Type, data, shape);
      }
      const results = await (names ? session.run(inputs, names) : session.run(inputs));
      const outputs: Record<string, Output> = {};
      for (const [name, { dims, data }] of Object.entries(results)) {
        outputs[name] = { shape: dims, data: data as Output['data'] };
      }
      return outputs;
    },
    [Symbol.asyncDispose]: () => session.release(),
  };
}
