import { elementCount, invalidArgument, paced, type Steps } from '@tensorport/core/backend';
import { unsupported } from '../errors.js';
import type { Frame } from '../executor/frame.js';
import { RANDOM_KEY } from '../executor/random-keys.js';
import type { Guard } from '../ir/scope.js';
import { make } from '../ir/value.js';
import type { Call, SaveRequest } from '../model/source.js';
import type { Layout } from '../padding/layout.js';
import type { Variants } from '../padding/variants.js';
import type { FrontEnd } from '../trace/front-end.js';
import type { Target } from '../trace/target.js';
import { Body } from './body.js';
import { checkDestination } from './container.js';
import { cover, type Piece } from './cover.js';
import { FormulaWriter } from './formulas.js';
import type { SavedProgram, SavedVariant } from './header.js';

/** What saving needs from a model that is lowered to StableHLO. */
interface Source {
  readonly backend: string;
  readonly target: Target;
  readonly variants: Variants;
  readonly frontEnd: FrontEnd;
}

/** Compiles variants for the request's calls and all smaller ones, and writes them with their weights. */
export async function saveCode(request: SaveRequest, source: Source): Promise<void> {
  const { path, calls, signal } = request;
  if (!request.signature.isPlain) {
    throw unsupported(
      `saving a model with strings, sequences or maps as inputs or outputs on ${source.backend}, unlike on cpu,`,
    );
  }
  if (calls.length === 0) {
    throw invalidArgument('shapes', 'an array of one or more largest shapes', calls);
  }
  await checkDestination(path);
  const pieces = await paced(piecesFor(request, source), signal);

  const body = new Body();
  const variants: SavedVariant[] = [];
  for (const piece of pieces) {
    const formulas = new FormulaWriter();
    const compiled = await compile(source.variants, piece, request, formulas, body);
    variants.push(describe(piece, compiled, formulas));
  }
  const given = new Set(calls.flatMap(({ inputs }) => inputs.map(({ name }) => name)));
  const signature = request.signature.describe(given);
  const { backend } = source;
  await body.write(path, { backend, signature, exact: request.isExact, variants }, signal);
}

/** The smallest first. */
function* piecesFor(
  { calls, signature, isExact }: SaveRequest,
  { frontEnd, target }: Source,
): Steps<Piece[]> {
  // The key has no size that varies, so it is no part of what is covered.
  const { name, dtype, shape } = RANDOM_KEY;
  const fixed = new Map([[name, make({ kind: 'parameter', name }, [], dtype, shape)]]);
  const segment = yield* frontEnd.start(signature.select(undefined), { fixed });
  const pieces = yield* cover(
    { segment, target, isExact },
    calls.toSorted((a, b) => volumeOf(a, a.frame) - volumeOf(b, b.frame)),
  );
  return pieces.sort((a, b) => volumeOf(a.stated, a.frame) - volumeOf(b.stated, b.frame));
}

function volumeOf({ inputs }: Call, frame: Frame): number {
  return inputs.reduce((total, { name }) => total + elementCount(frame.get(name).shape), 0);
}

interface Compiled {
  readonly layout: Layout;
  readonly program: SavedProgram;
}

async function compile(
  variants: Variants,
  { trace: { program, computed }, sizes }: Piece,
  { target, signal }: SaveRequest,
  { write }: FormulaWriter,
  body: Body,
): Promise<Compiled | undefined> {
  if (computed.length === 0) return undefined;
  const options = { signal, ...(target && { target }) };
  const largest = await variants.compileLargest(program, sizes, options);
  using variant = largest.variant;
  return {
    layout: largest.layout,
    program: {
      executable: body.addBytes([await variant.executable.serialize({ signal })]),
      inputs: program.parameters.map(({ operation }) => operation.name),
      runtimeSizes: variant.runtimeSizes.map(write),
      constants: largest.constants.map((constant) => body.addWeight(constant)),
      outputs: computed,
      outputShapes: variant.outputShapes.map((shape) => shape.map(write)),
      checks: program.checks.map(({ low, high, problem }) => ({
        low: write(low),
        high: write(high),
        problem,
      })),
    },
  };
}

function describe(
  { trace: { parameters, scope, renamed }, stated }: Piece,
  compiled: Compiled | undefined,
  formulas: FormulaWriter,
): SavedVariant {
  const { pins, guards } = scope.conditions;
  const allPins = new Map([...pins, ...(compiled?.layout.pins ?? [])]);
  const writeGuard = ({ expression, sign, holds }: Guard): SavedVariant['guards'][number] => ({
    size: formulas.write(expression),
    sign,
    holds,
  });
  // A size fits while `size - capacity - 1` is negative.
  const limits = [...(compiled?.layout.capacities ?? [])].map(([{ terms }, capacity]) => ({
    size: formulas.writeTerms([...terms, { coefficient: -capacity - 1, atoms: [] }]),
    sign: -1 as const,
    holds: true,
  }));
  return {
    parameters: parameters.map(({ name, elements, shape }) => {
      const largest = stated.frame.get(name).shape;
      const sizes = largest.map((_, axis) => shape?.[axis] ?? null);
      return { name, shape: sizes, largest, ...(elements && { isFlag: true }) };
    }),
    pins: [...allPins].map(([position, fact]) => [position, Number(fact)]),
    guards: [...limits, ...[...guards.values()].map(writeGuard)],
    factors: formulas.factors,
    renamed: [...renamed],
    program: compiled?.program,
  };
}
