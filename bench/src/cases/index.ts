import type { Case } from '../case.js';
import { burst } from './burst.js';
import { onCuda } from './cuda.js';
import { firstResult } from './first-result.js';
import { fullLoad } from './full-load.js';
import { graphSize } from './graph-size.js';
import { onIree } from './iree.js';
import { jaxCall } from './jax-call.js';
import { loadStall } from './load-stall.js';
import { memory } from './memory.js';
import { miniLm } from './minilm.js';
import { openingWeights } from './open-weights.js';
import { bfloat16, quantized } from './precision.js';
import { resNet } from './resnet.js';
import { runStall } from './run-stall.js';
import { savedStart } from './saved-start.js';
import { tensorRtBuild } from './tensorrt-build.js';
import { tensorRtRun } from './tensorrt-run.js';
import { traffic } from './traffic.js';
import { transfers } from './transfers.js';
import { transformer } from './transformer.js';
import { trivial } from './trivial.js';
import { whisper } from './whisper.js';

/** Every case, in the order of the table. */
export const cases: readonly Case[] = [
  miniLm,
  bfloat16,
  burst,
  traffic,
  quantized,
  transformer,
  resNet,
  whisper,
  trivial,
  jaxCall,
  transfers,
  runStall,
  fullLoad,
  loadStall,
  firstResult,
  memory,
  savedStart,
  graphSize,
  openingWeights,
  onIree,
  onCuda,
  tensorRtBuild,
  tensorRtRun,
];
