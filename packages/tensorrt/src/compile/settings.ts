import { TensorportError } from '@tensorport/core';
import { checkOptionNames, invalidArgument, isSize, quote } from '@tensorport/core/backend';
import type { BuildSettings, NamedRange } from '../addon.js';
import type { BuildPlanOptions, PrecisionOptions, ShapeRange } from '../api.js';

export const PRECISION_OPTIONS = ['allowTf32', 'allowTypeChanges'] as const;

const OPTION_NAMES = [
  ...PRECISION_OPTIONS,
  'shapes',
  'workspaceBytes',
  'optimizationLevel',
  'computeCapabilities',
  'externalData',
  'onProgress',
  'onLog',
  'library',
  'flavour',
  'signal',
];
const MAX_OPTIMIZATION_LEVEL = 5;
const MAX_SIZE = 2 ** 31 - 1;

/** What TensorRT-RTX builds for. */
export const COMPUTE_CAPABILITIES: readonly string[] = ['7.5', '8.0', '8.6', '8.9', '12.0', '12.1'];

/** Checks the options, and copies what the addon takes of them. */
export function settingsOf(options: BuildPlanOptions): BuildSettings {
  checkOptionNames(options, OPTION_NAMES, 'buildPlan');
  const { shapes = {}, workspaceBytes, optimizationLevel: level } = options;
  if (workspaceBytes !== undefined && !isSize(workspaceBytes)) {
    throw invalidArgument('workspaceBytes', 'a non-negative integer', workspaceBytes);
  }
  if (level !== undefined && !(isSize(level) && level <= MAX_OPTIMIZATION_LEVEL)) {
    const expected = `an integer from 0 to ${MAX_OPTIMIZATION_LEVEL}`;
    throw invalidArgument('optimizationLevel', expected, level);
  }
  for (const name of ['onProgress', 'onLog'] as const) {
    if (options[name] !== undefined && typeof options[name] !== 'function') {
      throw invalidArgument(name, 'a function', options[name]);
    }
  }
  const profiles: unknown[] = Array.isArray(shapes) ? Array.from(shapes) : [shapes];
  return {
    profiles: profiles.length > 0 ? profiles.map(rangesOf) : [[]],
    workspaceBytes,
    optimizationLevel: level,
    computeCapabilities: capabilitiesOf(options.computeCapabilities),
    ...precisionOf(options),
  };
}

/** Checks the options of precision, and fills in those that are absent. */
export function precisionOf(
  options: PrecisionOptions,
  defaults: PrecisionOptions = {},
): Required<PrecisionOptions> {
  const flag = (name: keyof PrecisionOptions): boolean => {
    const { [name]: value = defaults[name] ?? false } = options;
    if (typeof value !== 'boolean') throw invalidArgument(name, 'a boolean', value);
    return value;
  };
  return { allowTf32: flag('allowTf32'), allowTypeChanges: flag('allowTypeChanges') };
}

function rangesOf(profile: unknown): NamedRange[] {
  if (Object.prototype.toString.call(profile) !== '[object Object]') {
    throw invalidArgument('shapes', 'an object of ranges by input, or an array of those', profile);
  }
  return Object.entries(profile as object).map(([name, range]) => rangeOf(name, range));
}

function rangeOf(name: string, range: Partial<ShapeRange> | undefined): NamedRange {
  const input = `input ${quote(name)}`;
  const sizesOf = (bound: keyof ShapeRange): number[] => {
    const given = range?.[bound];
    const sizes = Array.isArray(given) ? Array.from<number>(given) : undefined;
    if (sizes?.every((size) => isSize(size) && size <= MAX_SIZE)) return sizes;
    throw invalidArgument(`the ${bound} of ${input}`, `an array of sizes up to ${MAX_SIZE}`, given);
  };
  const [min, opt, max] = [sizesOf('min'), sizesOf('opt'), sizesOf('max')];
  if (isWithin(min, opt) && isWithin(opt, max)) return { name, min, opt, max };
  throw new TensorportError(
    'INVALID_ARGUMENT',
    `the range of ${input} must have min <= opt <= max on each axis, but has ` +
      `min [${min.join(', ')}], opt [${opt.join(', ')}] and max [${max.join(', ')}].`,
  );
}

function isWithin(shape: readonly number[], limit: readonly number[]): boolean {
  return shape.length === limit.length && shape.every((size, axis) => size <= (limit[axis] ?? 0));
}

function capabilitiesOf(given: unknown = []): number[] {
  const isVersion = (value: unknown): boolean =>
    typeof value === 'string' && /^\d+\.\d$/.test(value);
  if (!Array.isArray(given) || !Array.from(given).every(isVersion)) {
    throw invalidArgument('computeCapabilities', "an array of strings such as '8.9'", given);
  }
  return [...new Set<string>(given)].map((capability) => {
    if (COMPUTE_CAPABILITIES.includes(capability)) return Number(capability.replace('.', ''));
    throw new TensorportError(
      'UNSUPPORTED',
      `TensorRT-RTX builds for the compute capabilities ${COMPUTE_CAPABILITIES.join(', ')}, not for ${capability}.`,
      { fix: "Build on that GPU with TensorRT 11, by flavour: 'enterprise'." },
    );
  });
}
