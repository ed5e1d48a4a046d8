import type { Case } from '../case.js';
import { burst } from './burst.js';
import { chat, chatMemory } from './chat.js';
import { cores } from './cores.js';
import { onCuda } from './cuda.js';
import { compatDecoder, decoder } from './decoder.js';
import { embed } from './embed.js';
import { firstResult } from './first-result.js';
import { fullLoad } from './full-load.js';
import { graphSize } from './graph-size.js';
import { onIree } from './iree.js';
import { jaxCall } from './jax-call.js';
import { sequence, split } from './many-parts.js';
import { memory } from './memory.js';
import { miniLm } from './minilm.js';
import { newShapes } from './new-shapes.js';
import { onnxChat } from './onnx-chat.js';
import { openingWeights } from './open-weights.js';
import { overtaking } from './overtaking.js';
import { pipelines } from './pipelines.js';
import { bfloat16, quantized } from './precision.js';
import { resNet } from './resnet.js';
import { runStall } from './run-stall.js';
import { savedStart } from './saved-start.js';
import { serve } from './serve.js';
import { tensorRtBuild } from './tensorrt-build.js';
import { tensorRtRun } from './tensorrt-run.js';
import { traffic } from './traffic.js';
import { transfers } from './transfers.js';
import { transformer } from './transformer.js';
import { compatTrees, trees } from './trees.js';
import { trivial } from './trivial.js';
import { whisper } from './whisper.js';
import { zoo, zooStart } from './zoo.js';

/** Every case, in the order of the table. */
export const cases: readonly Case[] = [
  zoo,
  zooStart,
  miniLm,
  bfloat16,
  burst,
  traffic,
  ...newShapes,
  quantized,
  transformer,
  resNet,
  whisper,
  pipelines,
  embed,
  serve,
  chat,
  chatMemory,
  cores,
  decoder,
  compatDecoder,
  onnxChat,
  trees,
  compatTrees,
  trivial,
  jaxCall,
  transfers,
  runStall,
  fullLoad,
  overtaking,
  firstResult,
  memory,
  savedStart,
  graphSize,
  split,
  sequence,
  openingWeights,
  onIree,
  onCuda,
  tensorRtBuild,
  tensorRtRun,
];
