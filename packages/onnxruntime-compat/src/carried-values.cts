// onnxruntime-common's `run` makes a Tensor of every result. So a sequence, a map or an empty optional
// passes through it inside an empty Tensor.

import { type InferenceSession, type SessionHandler, Tensor } from 'onnxruntime-common';
import type { Handler } from './handler.js' with { 'resolution-mode': 'import' };

type Results = SessionHandler.ReturnType;

const carried = new WeakMap<Tensor, unknown>();

/** Lets a session of ours give results that are not tensors, if its model has any. */
export function carryOtherValues(session: InferenceSession): InferenceSession {
  const handler: Handler = Reflect.get(session, 'handler');
  if (!handler.givesOtherValues) return session;
  const [inner, outer] = [handler.run, session.run];
  handler.run = async (...args) => mapValues(await inner(...args), wrap);
  session.run = async (...args: unknown[]): Promise<Results> =>
    mapValues(await Reflect.apply(outer, session, args), unwrap);
  return session;
}

function wrap(value: unknown): Tensor {
  if (value instanceof Tensor) return value;
  const carrier = new Tensor('float32', []);
  carried.set(carrier, value);
  return carrier;
}

function unwrap(tensor: Tensor): Tensor {
  return carried.has(tensor) ? (carried.get(tensor) as Tensor) : tensor;
}

function mapValues(results: Results, map: (value: Tensor) => Tensor): Results {
  return Object.fromEntries(Object.entries(results).map(([name, value]) => [name, map(value)]));
}
