// These files may hold machine code. Their checksums and headers are read, and no backend is started.

import { type EnvelopeHeader, readEnvelope } from '@tensorport/core/backend';
import type { SavedSummary } from '@tensorport/onnx/tools';
import type { Report } from '../../command.js';
import { within } from '../../failure.js';
import { formatBytes, section } from '../../terminal/text.js';
import { describePorts, describeShapes, describeWeights } from '../sections.js';

export async function inspectExecutable(
  path: string,
  bytes: Uint8Array,
  signal: AbortSignal,
): Promise<Report> {
  const { header, payload } = await readEnvelope(bytes, signal).catch((error: unknown) => {
    throw within(path, error);
  });
  const { parameters: inputs, outputs } = header;
  const needs = needsOf([header]);
  return {
    json: {
      kind: 'executable',
      backend: header.backend,
      ...needs,
      inputs,
      outputs,
      byteLength: payload.length,
    },
    lines: [
      `${path}: a saved executable with ${formatBytes(payload.length)} of code`,
      ...describeNeeds(header.backend, needs),
      ...describePorts('Inputs', inputs),
      ...describePorts('Outputs', outputs),
    ],
  };
}

export function inspectSavedModel(path: string, { programs, ...summary }: SavedSummary): Report {
  const needs = needsOf(programs);
  const count = `${programs.length} ${programs.length === 1 ? 'program' : 'programs'}`;
  const code = summary.shapes.length === 0 ? 'no machine code' : count;
  return {
    json: { ...summary, ...needs, programs: programs.length },
    lines: [
      `${path}: a saved model with ${code}, and ${describeWeights(summary.weights)} of weights`,
      ...describeNeeds(summary.backend, needs),
      ...describePorts('Inputs', summary.inputs),
      ...describePorts('Outputs', summary.outputs),
      ...describeShapes(summary.shapes, summary.exact),
    ],
  };
}

interface Needs {
  readonly runtime: string | undefined;
  readonly features: readonly string[];
}

/** One client compiled all the programs of a file, so they share a runtime. */
function needsOf(programs: readonly EnvelopeHeader[]): Needs {
  const features = [...new Set(programs.flatMap((program) => program.features))];
  return { runtime: programs[0]?.runtime, features };
}

function describeNeeds(backend: string, { runtime = 'any', features }: Needs): string[] {
  return section('Needs', [
    ['backend', backend],
    ['runtime', runtime],
    ['features', features.join(' ') || 'none'],
  ]);
}
