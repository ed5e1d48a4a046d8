import { stat } from 'node:fs/promises';
import { isEnvelope } from '@tensorport/core/backend';
import { describeModel, isOrtModel, isSavedModel } from '@tensorport/onnx/tools';
import { WeightsContext } from '@tensorport/weights-mmap';
import type { Context, Report } from '../../command.js';
import { type GraphOptions, inspectGraph } from './graph.js';
import { inspectExecutable, inspectSavedModel } from './saved.js';
import { inspectWeights } from './weights.js';

const SIGNATURE_BYTES = 8;

/** Tells files apart by their content. Only an ONNX file ever reaches a backend. */
export async function inspect(
  path: string,
  options: GraphOptions,
  context: Context,
): Promise<Report> {
  const { signal, progress } = context;
  progress.show(`Reading ${path}`);
  using files = new WeightsContext();
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  const head = isFolder ? new Uint8Array() : await startOf(files, path);
  if (isEnvelope(head))
    return await inspectExecutable(path, (await files.map(path)).bytes(), signal);
  if (!isSavedModel({ head }) && !isOrtModel({ head })) {
    using weights = await files.open(path, { signal });
    if (weights.format !== 'onnx') return inspectWeights(path, weights);
  }
  const summary = await describeModel(path, { signal });
  return summary.kind === 'onnx'
    ? await inspectGraph(path, summary, options, context)
    : inspectSavedModel(path, summary);
}

async function startOf(files: WeightsContext, path: string): Promise<Uint8Array> {
  const mapping = await files.map(path);
  return mapping.bytes({ byteLength: Math.min(mapping.byteLength, SIGNATURE_BYTES) });
}
