// The border between a caller's realm and this one, which every value and error crosses here.

import type { InferenceSession, InferenceSessionHandler, Tensor } from 'onnxruntime-common';
import { errorIn, loadErrorIn } from './errors.js';
import { Realm } from './realm.js';
import { Session } from './session.js';

/** A call of `InferenceSession.create`, and the classes of whoever made it. */
export interface SessionRequest {
  readonly globals: typeof globalThis;
  readonly TensorClass: typeof Tensor;
  readonly source: string | Uint8Array;
  readonly providers: readonly InferenceSession.ExecutionProviderOption[];
  readonly options: InferenceSession.SessionOptions;
}

export interface Handler extends InferenceSessionHandler {
  /** Whether an output is a sequence, a map or an optional. */
  readonly givesOtherValues: boolean;
}

export async function openHandler(request: SessionRequest): Promise<Handler> {
  const { globals, TensorClass, source, providers, options } = request;
  const realm = new Realm(globals, TensorClass);
  try {
    return handlerOf(await Session.open(realm, source, providers, options), realm);
  } catch (cause) {
    throw loadErrorIn(realm, cause);
  }
}

function handlerOf(session: Session, realm: Realm): Handler {
  const fail = (cause: unknown): never => {
    throw errorIn(realm, cause);
  };
  const { inputNames, outputNames, inputMetadata } = session;
  let outputMetadata: InferenceSessionHandler['outputMetadata'] | undefined;
  return {
    ...realm.copyOf({ inputNames, outputNames, inputMetadata }),
    givesOtherValues: session.outputMetadata.some(({ isTensor }) => !isTensor),
    // Few programs ask, so no other pays for the inference.
    get outputMetadata() {
      outputMetadata ??= realm.copyOf(session.inferOutputMetadata());
      return outputMetadata;
    },
    run: (feeds, fetches, options) => session.run(feeds, fetches, options).catch(fail),
    dispose() {
      outputMetadata ??= realm.copyOf(session.outputMetadata);
      return session.dispose().catch(fail);
    },
    startProfiling: () => session.startProfiling(),
    endProfiling() {
      try {
        session.endProfiling();
      } catch (cause) {
        fail(cause);
      }
    },
  };
}
