import { hostTensor, TensorportError } from '@tensorport/core';
import {
  allocateBytes,
  arrayOver,
  checkShape,
  DTYPES,
  elementCount,
  quote,
} from '@tensorport/core/backend';
import type { AnyModel, Feed, ValueSpec } from '@tensorport/onnx';
import { type Feeds, readInputs } from '../arguments/inputs.js';
import { formatShapes, resolveShapes, type StatedShapes } from '../arguments/shapes.js';
import { type ModelOptions, type Outcome, onEachBackend, withModel } from '../backends.js';
import type { Context, Report } from '../command.js';
import { formatFailure, isAboutBackend, misuse, NO_MODEL_BACKEND } from '../failure.js';
import { type Measurement, measure } from '../measure.js';
import { describeProfile, type Profiled, profileRuns } from '../profile.js';
import { section } from '../terminal/text.js';
import { runToHost } from './run.js';

export interface BenchOptions extends Omit<ModelOptions, 'backend'> {
  readonly backend?: readonly string[];
  readonly input?: readonly string[];
  readonly shapes?: StatedShapes;
  readonly time: number;
  readonly warmup: number;
  readonly concurrency: number;
  readonly profile?: boolean;
  readonly trace: string;
}

interface Result extends Measurement {
  /** With its trace, and any compile. */
  readonly firstRunMs: number;
  readonly profile?: Profiled | undefined;
}

/** Fails if a backend that was asked for fails, or if none could be measured. */
export async function bench(
  path: string,
  options: BenchOptions,
  context: Context,
): Promise<Report> {
  // Standard input can be read only once.
  let feeds: Promise<Feeds> | undefined;
  const chosen = options.backend ?? (options.profile ? ['cpu'] : undefined);
  const outcomes = await onEachBackend(chosen, context, (backend) =>
    withModel(path, { ...options, backend }, context, async (model) => {
      feeds ??= feedsFor(model.inputs, options);
      return timeModel(model, await feeds, options, context);
    }),
  );
  const failures = outcomes.flatMap((outcome) => ('failure' in outcome ? outcome.failure : []));
  if (failures.length === outcomes.length) {
    const { code, reason, fix } =
      failures.find((failure) => !isAboutBackend(failure)) ?? failures[0] ?? NO_MODEL_BACKEND;
    throw new TensorportError(code, reason, { fix });
  }
  const shapes = Object.fromEntries(
    Object.entries((await feeds) ?? {}).flatMap(([name, feed]) => {
      const { shape } = (feed ?? {}) as { shape?: readonly number[] };
      return shape ? [[name, shape]] : [];
    }),
  );
  const { concurrency } = options;
  return {
    json: { shapes, concurrency, backends: outcomes },
    lines: [
      `${path} with ${formatShapes(shapes) || 'no inputs'}, ${concurrency} at a time`,
      ...describe(outcomes),
      ...(options.profile ? outcomes : []).flatMap((outcome) =>
        'result' in outcome ? describeProfile(outcome.backend, outcome.result.profile) : [],
      ),
    ],
    failure: options.backend && failures[0],
  };
}

async function feedsFor(
  specs: readonly ValueSpec[],
  { input = [], shapes }: BenchOptions,
): Promise<Feeds> {
  const given = await readInputs(input, specs);
  const others = specs.filter(({ name }) => !Object.hasOwn(given, name));
  const resolved = resolveShapes(shapes, specs, others);
  const made = others.map((spec) => [spec.name, sample(spec, resolved[spec.name])]);
  return { ...given, ...Object.fromEntries(made) };
}

/** Floats spread over (0, 1). Integers are 1, which is a valid token, mask and divisor. */
function sample({ name, dtype, keys, isSequence }: ValueSpec, sizes: unknown): Feed {
  if (dtype === 'string' || keys || isSequence) {
    throw misuse(`no sample can be made of the input ${quote(name)}.`, 'Give it with --input.');
  }
  const shape = checkShape(sizes, `the input ${quote(name)}`);
  const { kind } = DTYPES[dtype];
  const count = elementCount(shape) * (kind === 'complex' ? 2 : 1);
  const values = arrayOver('float32', allocateBytes(4 * count)).fill(1);
  if (kind === 'float' || kind === 'complex') {
    for (let index = 0; index < count; index++) values[index] = ((index + 1) * Math.SQRT2) % 1;
  }
  return hostTensor(dtype, shape, values);
}

async function timeModel(
  model: AnyModel,
  feeds: Feeds,
  { time, warmup, concurrency, profile, trace }: BenchOptions,
  { signal, progress }: Context,
): Promise<Result> {
  const { backend } = model.client;
  const once = (): Promise<unknown> => runToHost(model, feeds, { signal });
  progress.show(`First run on ${backend}`);
  const start = performance.now();
  await once();
  const firstRunMs = performance.now() - start;
  progress.show(`Warming up on ${backend}`);
  await measure(once, warmup, concurrency);
  progress.show(`Measuring on ${backend}`);
  const result = { firstRunMs, ...(await measure(once, time, concurrency)) };
  return profile ? { ...result, profile: await profileRuns(once, time, trace, signal) } : result;
}

function describe(outcomes: readonly Outcome<Result>[]): string[] {
  const rows = [['backend', 'first run', 'p50', 'p90', 'p99', 'max', 'runs/s', 'runs']];
  const failed: string[][] = [];
  for (const outcome of outcomes) {
    if ('failure' in outcome) {
      failed.push([outcome.backend, formatFailure(outcome.failure)]);
      continue;
    }
    const { firstRunMs, latencyMs, runsPerSecond, runs } = outcome.result;
    const { p50, p90, p99, max } = latencyMs;
    const figures = [firstRunMs, p50, p90, p99, max, runsPerSecond].map((x) =>
      Number(x.toPrecision(3)),
    );
    rows.push([outcome.backend, ...figures, runs].map(String));
  }
  return [
    ...section('Latency in milliseconds, and throughput', rows),
    ...section('Not measured', failed),
  ];
}
