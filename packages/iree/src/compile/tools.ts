import {
  isShortage,
  resolveRuntimeFile,
  searchOrigins,
  TensorportError,
} from '@tensorport/core/backend';

const COMPILER_PACKAGE = '@tensorport/iree-compiler';

/** The paths of the compiler's programs. */
export interface Tools {
  readonly compiler: string;
  readonly linker: string;
}

export function findTools(): Tools {
  const origins = searchOrigins(import.meta.url);
  let cause: unknown;
  for (const origin of origins) {
    try {
      return {
        compiler: resolveRuntimeFile(origin, COMPILER_PACKAGE, 'iree-compile'),
        linker: resolveRuntimeFile(origin, COMPILER_PACKAGE, 'iree-lld'),
      };
    } catch (error) {
      if (isShortage(error)) throw error;
      cause = error;
    }
  }
  throw new TensorportError(
    'RUNTIME_NOT_FOUND',
    `compiling StableHLO needs IREE's compiler, which is not installed. Looked from ${origins.join(', ')}.`,
    { cause, fix: `Install ${COMPILER_PACKAGE}, or load a module that was compiled elsewhere.` },
  );
}
