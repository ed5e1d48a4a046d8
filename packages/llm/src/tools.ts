/**
 * What `@tensorport/tasks` builds on: a model's files, its layers and its tokenizer. Applications need none of it.
 * @packageDocumentation
 */

export type { Architecture, Design, Layer } from './architectures/architecture.js';
export { ARCHITECTURES, architectureAmong } from './architectures/index.js';
export { readAttention, readHeads, windows } from './architectures/layers/attention.js';
export { activationOf, gatedFeedForward, layerNorm, linear } from './architectures/layers/dense.js';
export { MAX_LAYERS, readTrunk } from './architectures/layers/transformer.js';
export { CLIENT, integerIn, parse } from './arguments.js';
export type { Checkpoint, Dialect } from './checkpoint/checkpoint.js';
export { readConfig } from './checkpoint/config-file.js';
export { openFolder } from './checkpoint/folder.js';
export { COUNT, FLAG, INDEX, OBJECT, Settings, TEXT } from './checkpoint/settings.js';
export type { Tensors } from './checkpoint/tensors.js';
export type { Attending, Pass } from './decoder/network.js';
export { checkForm, damaged, readOptionalFile, readOptionalJson } from './model-files.js';
export { openTokenizer } from './text/open-tokenizer.js';
export type { Passage } from './text/passages/framer.js';
export {
  charactersIn,
  openPassageTokenizer,
  type PassageTokenizer,
  type Tokenized,
} from './text/passages/open-passage-tokenizer.js';
export type { Tokenizer, TokenizerSource } from './text/tokenizer.js';
