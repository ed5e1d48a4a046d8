/**
 * What a model format builds on: the model around a source of stages, and saved models. It leaves out
 * tracing, so that a compiled model starts without it. Applications need none of it.
 * @packageDocumentation
 */

export type {
  AnyModel,
  Model,
  ModelOptions,
  ModelRunOptions,
  SaveModelOptions,
  ShapeRanges,
  Shapes,
} from './api.js';
export { defaultClient } from './default-client.js';
export { badFile, invalid, quote, tooMuch, unsupported, within } from './errors.js';
export { ExecutableCache } from './executor/executable-cache.js';
export { Frame } from './executor/frame.js';
export type { Form, Match, Plan, Port, Program, Stage } from './executor/plan.js';
export { RANDOM_KEY } from './executor/random-keys.js';
export { checkCharacterCount, checkTextCount, TEXT_CODE, Texts } from './executor/texts.js';
export { LoadedModel } from './model/model.js';
export { formOf, keysOf, Signature } from './model/signature.js';
export type { Call, ModelSource } from './model/source.js';
export { aligned, Container, encodeHeader, isNamedSaved, isSavedModel } from './saved/container.js';
export type { SavedFile } from './saved/file.js';
export type { SavedSource } from './saved/header.js';
export { openSaved } from './saved/open.js';
export type {
  Feed,
  HostText,
  MapFeed,
  ModelMap,
  ModelValue,
  TextTensor,
  ValueSpec,
} from './values.js';
