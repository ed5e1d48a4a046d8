import type { Target } from '../target.js';
import { chatModel, grammar, jsonSchema } from './chat.js';
import { json, npy } from './inputs.js';
import { onnx, onnxPjrt, onnxRun } from './onnx.js';
import { ort } from './ort.js';
import { envelope, savedModel, savedSource } from './saved.js';
import * as signatures from './signatures.js';
import { steps } from './steps.js';
import { gguf, initializers, safetensors, shardIndex } from './weights.js';

/** By the names that the command line takes. */
export const TARGETS = {
  onnx,
  'onnx-run': onnxRun,
  'onnx-pjrt': onnxPjrt,
  ort,
  steps,
  initializers,
  safetensors,
  'shard-index': shardIndex,
  gguf,
  'chat-model': chatModel,
  grammar,
  'json-schema': jsonSchema,
  npy,
  json,
  'saved-model': savedModel,
  'saved-source': savedSource,
  envelope,
  stablehlo: signatures.stablehlo,
  'stablehlo-bytecode': signatures.stablehloBytecode,
  hlo: signatures.hlo,
  'iree-signature': signatures.ireeSignature,
  'iree-payload': signatures.ireePayload,
  vmfb: signatures.vmfb,
  ptx: signatures.ptx,
  cubin: signatures.cubin,
  'cuda-payload': signatures.cudaPayload,
} satisfies Record<string, Target>;

export type TargetName = keyof typeof TARGETS;

export const TARGET_NAMES = Object.keys(TARGETS) as TargetName[];
