import { TensorportError } from '@tensorport/core';

export { quote } from '@tensorport/core/backend';

/** The model breaks ONNX's rules, whatever its inputs are. */
export function badFile(detail: string): TensorportError {
  return new TensorportError('BAD_FILE', `${detail}.`);
}

/** The model is valid, but these inputs do not suit it. */
export function invalid(detail: string): TensorportError {
  return new TensorportError('INVALID_ARGUMENT', `${detail}.`);
}

export function tooMuch(detail: string): TensorportError {
  return new TensorportError('LIMIT_EXCEEDED', `${detail}.`);
}

export function unsupported(what: string): TensorportError {
  return new TensorportError('UNSUPPORTED', `${what} is not supported.`);
}

/** The same error, with `place` in front to say where it arose. */
export function within(place: string, error: unknown, fix?: string): TensorportError {
  if (error instanceof TensorportError) {
    return new TensorportError(error.code, `${place}: ${error.detail}`, { fix: error.fix ?? fix });
  }
  return new TensorportError('INTERNAL', `${place}: ${String(error)}.`, { cause: error });
}
