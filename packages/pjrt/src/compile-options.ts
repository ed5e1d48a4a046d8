import { checkOptionNames, invalidArgument } from '@tensorport/core/backend';
import { PbfWriter } from 'pbf';
import type { PjrtCompileOptions } from './api.js';
import type { Placement } from './placement.js';

export type Overrides = NonNullable<PjrtCompileOptions['overrides']>;

type Value = Overrides[string];

const NAMES: readonly string[] = [
  'cache',
  'constants',
  'deviceAssignment',
  'donatable',
  'entryPoint',
  'overrides',
  'partitions',
  'replicas',
  'shardy',
  'signal',
  'spmd',
] satisfies (keyof PjrtCompileOptions)[];

const OVERRIDES: Overrides = {
  // XLA otherwise drops a cast to a narrower float and back.
  xla_allow_excess_precision: false,
};

const CPU_OVERRIDES: Overrides = {
  ...OVERRIDES,
  // A fast minimum or maximum loses NaN.
  xla_cpu_enable_fast_min_max: false,
  // With XNNPACK, a product reuses an earlier right operand that lay at the same address.
  xla_cpu_use_xnnpack: false,
  xla_cpu_prefer_vector_width: 512,
};

// Field numbers in XLA's compile_options.proto.
const OPTIONS = { build: 3, portable: 4, overrides: 7 } as const;
const BUILD = { replicas: 4, partitions: 5, spmd: 6, assignment: 9, shardy: 19 } as const;
const ASSIGNMENT = { replicas: 1, partitions: 2, partition: 3 } as const;
const PARTITION = { deviceIds: 1 } as const;
const MAP_ENTRY = { key: 1, value: 2 } as const;
const OVERRIDE = { string: 1, boolean: 2, integer: 3, double: 4 } as const;

/** Checks what neither core nor `placementOf` does, and gives a copy of the overrides. */
export function checkCompileOptions(options: PjrtCompileOptions): Overrides {
  checkOptionNames(options, NAMES, 'compile on a PJRT client');
  const { overrides = {} } = options;
  if (typeof overrides !== 'object' || overrides === null || Array.isArray(overrides)) {
    throw invalidArgument('overrides', 'an object', overrides);
  }
  const copy = { ...overrides };
  for (const [name, value] of Object.entries(copy)) {
    if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) continue;
    throw invalidArgument(`overrides.${name}`, 'a string, a number or a boolean', value);
  }
  return copy;
}

export function overridesFor(platform: string): Overrides {
  return platform === 'cpu' ? CPU_OVERRIDES : OVERRIDES;
}

/** If a compiler's message refuses one of the overrides as unknown, returns the others. */
export function withoutRefused(overrides: Overrides, message: string): Overrides | undefined {
  const refused = /^No such compile option: '(\w+)'/.exec(message)?.[1];
  if (refused === undefined || !Object.hasOwn(overrides, refused)) return undefined;
  const { [refused]: _, ...others } = overrides;
  return others;
}

/** A `CompileOptionsProto`. With one device and no assignment, the executable runs on any. */
export function encodeCompileOptions(placement: Placement, overrides: Overrides): Uint8Array {
  const { replicas, partitions, deviceAssignment } = placement;
  const writer = new PbfWriter();
  writer.writeMessage(OPTIONS.build, writeBuildOptions, placement);
  writer.writeBooleanField(OPTIONS.portable, replicas * partitions === 1 && !deviceAssignment);
  for (const override of Object.entries(overrides)) {
    writer.writeMessage(OPTIONS.overrides, writeOverride, override);
  }
  return writer.finish();
}

function writeBuildOptions(placement: Placement, writer: PbfWriter): void {
  writer.writeVarintField(BUILD.replicas, placement.replicas);
  writer.writeVarintField(BUILD.partitions, placement.partitions);
  writer.writeBooleanField(BUILD.spmd, placement.spmd);
  writer.writeBooleanField(BUILD.shardy, placement.shardy);
  if (placement.deviceAssignment) writer.writeMessage(BUILD.assignment, writeAssignment, placement);
}

/** The message lists devices by partition, then replica. */
function writeAssignment(placement: Placement, writer: PbfWriter): void {
  const { replicas, partitions, deviceAssignment = [] } = placement;
  writer.writeVarintField(ASSIGNMENT.replicas, replicas);
  writer.writeVarintField(ASSIGNMENT.partitions, partitions);
  for (let partition = 0; partition < partitions; partition++) {
    const ids = deviceAssignment.map((row) => row[partition] as number);
    const write = (): void => writer.writePackedVarint(PARTITION.deviceIds, ids);
    writer.writeMessage(ASSIGNMENT.partition, write, undefined);
  }
}

function writeOverride([name, value]: [string, Value], writer: PbfWriter): void {
  writer.writeStringField(MAP_ENTRY.key, name);
  writer.writeMessage(MAP_ENTRY.value, writeOverrideValue, value);
}

function writeOverrideValue(value: Value, writer: PbfWriter): void {
  if (typeof value === 'string') writer.writeStringField(OVERRIDE.string, value);
  else if (typeof value === 'boolean') writer.writeBooleanField(OVERRIDE.boolean, value);
  else if (Number.isSafeInteger(value)) writer.writeVarintField(OVERRIDE.integer, value);
  else writer.writeDoubleField(OVERRIDE.double, value);
}
