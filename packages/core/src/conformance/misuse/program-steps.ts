import type { AbortOptions, Device, Executable, Tensor } from '../../api.js';
import type { ErrorCode } from '../../errors.js';
import { anyClient, keep, type Steps } from './memory-steps.js';
import { hostOf, randomLength, randomValues, sumAndDifference } from './values.js';
import type { Forecast, HeldExecutable, HeldTensor, Values, World } from './world.js';

type Operand = HeldTensor | Values;

function isTensor(operand: Operand): operand is HeldTensor {
  return 'handle' in operand;
}

function compile(world: World): void {
  const { dice, subject } = world;
  const bound = dice.oneIn(3) ? world.choose(world.tensors) : undefined;
  const client = bound?.client ?? anyClient(world);
  const length = bound?.length ?? randomLength(dice);
  const donatable = bound || dice.oneIn(3) ? undefined : [0];
  const program = subject.programs.sumAndDifference([length], donatable);
  const constants = bound && [bound.handle];
  const constant = bound && { pattern: bound.pattern, length, device: bound.handle.device };
  world.start(
    'compile',
    { certain: world.faultsOf(bound ?? { client }) },
    (options) => client.compile(program, { ...options, donatable, constants }),
    (handle) => world.executables.push({ handle, client, isDisposed: false, length, constant }),
  );
}

/** Saves an executable, and loads it into a client that may be disposed between the two. */
function reload(world: World): void {
  const held = world.choose(world.executables.filter(({ constant }) => !constant));
  if (!held) return;
  const client = anyClient(world);
  const load = (saved: Uint8Array): void =>
    world.start(
      'loadExecutable',
      { certain: world.faultsOf({ client }) },
      (options): Promise<Executable> => client.loadExecutable(saved, options),
      (handle) => world.executables.push({ ...held, handle, client, isDisposed: false }),
    );
  const certain = world.faultsOf(held);
  world.start('serialize', { certain }, (options) => held.handle.serialize(options), load);
}

function anyOperand(world: World, { client, length }: HeldExecutable): Operand {
  const { dice, tensors } = world;
  const fitting = tensors.filter((held) => held.client === client && held.length === length);
  const tensor = dice.oneIn(4) ? undefined : world.choose(dice.oneIn(10) ? tensors : fitting);
  return tensor ?? randomValues(dice, length);
}

function forecastRun(world: World, held: HeldExecutable, operands: readonly Operand[]): Forecast {
  const tensors = operands.filter(isTensor);
  const certain: ErrorCode[] = [held, ...tensors].flatMap((it) => world.faultsOf(it));
  const devices = new Set<Device>(tensors.map(({ handle }) => handle.device));
  if (held.constant) devices.add(held.constant.device);
  const own = [...devices].filter(({ client }) => client === held.client);
  if (own.length > 1 || operands.some(({ length }) => length !== held.length)) {
    certain.push('INVALID_ARGUMENT');
  }
  // Clients on one GPU take each other's tensors.
  return { certain, possible: own.length < devices.size ? ['INVALID_ARGUMENT'] : [] };
}

function run(world: World): void {
  const held = world.choose(world.executables);
  if (!held) return;
  const { handle, constant } = held;
  const operands = Array.from({ length: constant ? 1 : 2 }, () => anyOperand(world, held));
  const forecast = forecastRun(world, held, operands);
  const donated = [...new Set(operands.filter(isTensor))].filter(() => world.dice.oneIn(4));
  for (const tensor of donated) tensor.isDisposed = true;

  const inputs = operands.map((operand) => (isTensor(operand) ? operand.handle : hostOf(operand)));
  const donate = donated.map((tensor) => tensor.handle);
  const expected = sumAndDifference(operands[0] as Values, constant ?? (operands[1] as Values));
  const accept = (outputs: readonly Tensor[]): void => {
    for (const [at, values] of expected.entries()) keep(world, outputs[at] as Tensor, values);
  };
  if (world.dice.oneIn(4)) {
    world.attempt('runSync', forecast, () => handle.runSync(inputs, { donate }), accept);
  } else {
    const call = (options: AbortOptions): Promise<Tensor[]> =>
      handle.run(inputs, { ...options, donate });
    world.start('run', forecast, call, accept);
  }
  for (const input of inputs) if ('data' in input) input.data.fill(Number.NaN);
}

export const PROGRAM_STEPS: Steps = {
  compile: [10, compile],
  reload: [2, reload],
  run: [60, run],
};
