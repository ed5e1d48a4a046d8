import { InferenceSession, Tensor } from 'onnxruntime-node';
import { openSession } from './onnxruntime.js';
import type { Session } from './session.js';

// onnxruntime otherwise uploads usage data. It reads this when the first session is created.
process.env.ORT_DISABLE_TELEMETRY = '1';

/** Loads an ONNX model on onnxruntime-node, with default options. */
export function openPeer(source: string | Uint8Array): Promise<Session> {
  return openSession({ InferenceSession, Tensor }, source);
}
