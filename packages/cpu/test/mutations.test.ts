// Valid programs, changed at random. Under the sanitizers this shows that no step leaves its values.

import { type Client, createClient, type HostTensor, TensorportError } from '@tensorport/core';
import { DTYPES, elementCount, type StepProgram, type StepSize } from '@tensorport/core/backend';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import cpu from '../src/index.js';
import { connect } from './clients.js';
import { sizes } from './programs.js';
import { SAMPLE_SIZES, samplesFor } from './samples.js';
import { programOf } from './writer.js';

// A mutant that asks for much memory is refused sooner.
vi.spyOn(process, 'constrainedMemory').mockReturnValue(2 ** 27);

const MUTANTS = Number(process.env.TENSORPORT_MUTANTS ?? 150);
const MOST_ELEMENTS = 2 ** 16;
/** A mutant may be valid and take years. */
const PATIENCE_MILLISECONDS = 50;

const NUMBERS = [
  -1,
  0,
  1,
  2,
  3,
  4,
  7,
  65,
  -(2 ** 31),
  2 ** 31,
  2 ** 32,
  2 ** 47,
  2 ** 62,
  -(2 ** 63),
];
const ODDITIES = [null, true, 0.5, 1e300, 'NaN', [], {}, [[]], { at: 0 }, { at: 1 }, { at: 9 }];

type Slot = [holder: Record<string, unknown>, key: string];

function slotsIn(holder: unknown): Slot[] {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [
    [holder, key] as Slot,
    ...slotsIn(Reflect.get(holder, key)),
  ]);
}

/** Mostly puts a value of the same kind in some place, which the first checks let through. */
function mutate(tree: object, [place, way, choice]: [number, number, number]): void {
  const pick = <T>(items: readonly T[], at = choice): T => items[at % items.length] as T;
  const slots = slotsIn(tree);
  const leaves = slots.filter(([holder, key]) => typeof holder[key] !== 'object');
  const [holder, key] = pick(way % 4 === 0 ? slots : leaves, place);
  const old = holder[key];
  if (way % 16 === 0) holder[key] = structuredClone(pick(ODDITIES));
  else if (Array.isArray(old)) holder[key] = choice % 2 ? old.slice(1) : [...old, ...old.slice(-1)];
  else if (typeof old === 'number') holder[key] = pick(NUMBERS);
  else if (key === 'dtype') holder[key] = pick(Object.keys(DTYPES));
  else {
    const [other, otherKey] = pick(slots.filter(([from, at]) => typeof from[at] === typeof old));
    holder[key] = structuredClone(other[otherKey]);
  }
}

/** Tensors that fit the parameters, with each byte the same. For 0, bools are true. */
function inputsOf({ parameters }: StepProgram, given: number[], byte: number): HostTensor[] {
  const sizeOf = (size: StepSize): number =>
    typeof size === 'number' ? size : (given[size.at] ?? 0);
  const tensors = parameters.slice(1).map(({ dtype, shape: stated }) => {
    const sized = stated.map(sizeOf);
    const isFeasible = sized.every((size) => size >= 0) && elementCount(sized) <= MOST_ELEMENTS;
    const shape = isFeasible ? sized : sized.map(() => 1);
    const { bits, array } = DTYPES[dtype];
    const bytes = new Uint8Array(Math.ceil((elementCount(shape) * bits) / 8));
    bytes.fill(dtype === 'bool' ? byte ^ 1 : byte);
    return { dtype, shape, data: new array(bytes.buffer) };
  });
  return [sizes(...given), ...tensors];
}

async function run(
  client: Client,
  tree: StepProgram,
  given: number[],
  byte: number,
): Promise<void> {
  using executable = await client.compile(programOf(tree));
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  try {
    (await executable.run(inputsOf(tree, given, byte), { signal }))[Symbol.dispose]();
  } catch (error) {
    if (error !== signal.reason) throw error;
  }
}

const size = (usual: number) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 4 }, fc.constantFrom(...NUMBERS));
const number = fc.noBias(fc.nat(2 ** 30));
const mutant = fc.record({
  edits: fc.array(fc.tuple(number, number, number), { maxLength: 2 }),
  given: fc.tuple(...SAMPLE_SIZES.map(size)),
  byte: fc.constantFrom(0, 0, 1, 0x80, 0xff),
});

const probe = await createClient(cpu);
const samples = Object.entries(samplesFor(probe.kernels));
await probe.dispose();

test.for(samples)('a changed %s runs or gets a coded error', async ([, sample]) => {
  const client = await connect({ threads: 2 });
  await run(client, sample, SAMPLE_SIZES, 0);
  const property = fc.asyncProperty(mutant, async ({ edits, given, byte }) => {
    const tree: StepProgram = JSON.parse(JSON.stringify(sample));
    for (const edit of edits) mutate(tree, edit);
    await run(client, tree, given, byte).catch((error) => {
      expect(error).toBeInstanceOf(TensorportError);
      expect(error.code, error.message).not.toBe('INTERNAL');
    });
  });
  await fc.assert(property, { seed: 19, numRuns: MUTANTS, endOnFailure: true });
});
