/**
 * For those who write a backend or a model format: the driver contract, and the checks, lifetimes
 * and pacing that every package shares. Applications need none of it.
 * @packageDocumentation
 */

export { abortable, onAbort, signalOf } from './async/abort.js';
export { Activity } from './async/activity.js';
export { Queue } from './async/queue.js';
export {
  blocking,
  giveWay,
  inSlices,
  isTurnOver,
  paced,
  SLICE_BYTES,
  type Steps,
} from './async/steps.js';
export { loadAddon } from './backends/addon.js';
export {
  AddonMemory,
  leaseOf,
  type MemoryAddon,
  type StagingAddon,
} from './backends/addon-memory.js';
export { cpuFeatures } from './backends/cpu-features.js';
export { checkOptionNames } from './backends/option-names.js';
export { importModule, MODEL_BACKENDS, searchOrigins } from './backends/resolve.js';
export { resolveRuntimeFile } from './backends/runtime-package.js';
export { sitePackages } from './backends/site-packages.js';
export { stage } from './backends/staging.js';
export { defaultThreads } from './backends/threads.js';
export { HeldMemory } from './budget/held-memory.js';
export { type Loan, offerLoan } from './client/borrow.js';
export { type BriefRun, prepareBriefRun } from './client/brief-run.js';
export { DriverClient } from './client/client.js';
export { checkDonation, disposeDonation } from './client/donation.js';
export { disposableTogether } from './client/executable.js';
export { acceptInputs } from './client/inputs.js';
export { checkConstants, checkType, fitsType, freezeSpecs } from './client/signature.js';
export {
  adoptBuffer,
  adoptTensor,
  allocationOf,
  storageOf,
  viewOf,
  zerosOn,
} from './client/tensor.js';
export type {
  CompilerDriver,
  Draft,
  Driver,
  DriverBriefRun,
  DriverDevice,
  DriverExecutable,
  DriverOutput,
  DriverTensor,
  Fingerprint,
  Lease,
  MemoryDriver,
  MemoryPlan,
  Perform,
  RunBytes,
  RunRequest,
} from './driver.js';
export { byteLengthOf, checkDType, DTYPES, type DTypeInfo } from './dtypes.js';
export { invalidArgument, messageOf, quote, TensorportError } from './errors.js';
export { GGML_TYPES, type GgmlType } from './ggml-types.js';
export {
  allocateBytes,
  arrayOver,
  bytesOf,
  checkArray,
  checkFitsArray,
  checkNotTransferred,
  isBytes,
} from './host/arrays.js';
export { type Backed, type Backing, setBacking } from './host/backing.js';
export { checkFitsMemory } from './host/memory-limit.js';
export { MLIR_ELEMENTS, mlirType } from './mlir.js';
export { locatePart, type ModelPart } from './model-folder.js';
export { pathOf } from './paths.js';
export { CompileCache } from './saved/cache.js';
export type { CacheFile } from './saved/cache-size.js';
export { type CachedBytes, cachedBytes } from './saved/cached-bytes.js';
export { type EnvelopeHeader, isEnvelope, readEnvelope } from './saved/envelope.js';
export {
  checkFolderOf,
  replaceFile,
  replacementsDone,
  writeAt,
} from './saved/replace-file.js';
export { removeAbandoned, temporaryName } from './saved/temporaries.js';
export {
  checkShape,
  elementCount,
  formatType,
  isSize,
  MAX_ELEMENTS,
  MAX_RANK,
  type TensorType,
} from './shape.js';
export { readStableHlo, type StableHloProgram } from './stablehlo/index.js';
export type {
  Step,
  StepAttributes,
  StepFunction,
  StepProgram,
  StepSize,
  StepTime,
  StepType,
} from './step-program.js';
export { checkDescriptors, fileError, isShortage, throwIfShortage } from './system-errors.js';
