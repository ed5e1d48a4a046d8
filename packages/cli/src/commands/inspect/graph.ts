import type { Shapes } from '@tensorport/onnx';
import type { GraphSummary } from '@tensorport/onnx/tools';
import { resolveShapes, type StatedShapes } from '../../arguments/shapes.js';
import { type Outcome, onEachBackend, withModel } from '../../backends.js';
import type { Context, Report } from '../../command.js';
import { formatFailure, NO_MODEL_BACKEND } from '../../failure.js';
import { section } from '../../terminal/text.js';
import { describePorts, describeWeights } from '../sections.js';

export interface GraphOptions {
  readonly compile?: boolean;
  readonly shapes?: StatedShapes;
}

const VERDICTS = {
  compiles: 'can run it: it compiles',
  supported: 'can run it: every operator is supported',
  unknown: 'reads ONNX itself, so only --compile can tell',
} as const;

type Verdict = keyof typeof VERDICTS;

export async function inspectGraph(
  path: string,
  summary: GraphSummary,
  options: GraphOptions,
  context: Context,
): Promise<Report> {
  const shapes = options.compile || options.shapes ? shapesFor(summary, options.shapes) : undefined;
  const backends = await onEachBackend(undefined, context, (backend) =>
    judge(path, backend, shapes, context),
  );
  const operators = summary.operators.map(({ domain, name, opset, count }) => [
    domain ? `${domain}.${name}` : name,
    `opset ${opset}`,
    count,
  ]);
  const verdicts =
    backends.length > 0 ? backends.map(describeVerdict) : [[formatFailure(NO_MODEL_BACKEND)]];
  return {
    json: { ...summary, backends },
    lines: [
      `${path}: an ONNX model with ${describeWeights(summary.weights)} of weights`,
      ...describePorts('Inputs', summary.inputs),
      ...describePorts('Outputs', summary.outputs),
      ...section('Operators', operators),
      ...section('Backends', verdicts),
    ],
  };
}

function shapesFor({ inputs }: GraphSummary, stated: StatedShapes | undefined): Shapes {
  const required = inputs.flatMap(({ name, dtype, shape = [], optional }) =>
    dtype && !optional ? { name, dtype, shape } : [],
  );
  return resolveShapes(stated, required);
}

/** Compiles only if there are `shapes`. */
function judge(
  path: string,
  backend: string,
  shapes: Shapes | undefined,
  context: Context,
): Promise<Verdict> {
  return withModel(path, { backend }, context, async (model) => {
    if (!shapes) return model.client.formats.includes('onnx') ? 'unknown' : 'supported';
    context.progress.show(`Compiling on ${backend}`);
    await model.warmUp([shapes], { signal: context.signal });
    return 'compiles';
  });
}

function describeVerdict(outcome: Outcome<Verdict>): string[] {
  return [
    outcome.backend,
    'result' in outcome ? VERDICTS[outcome.result] : formatFailure(outcome.failure),
  ];
}
