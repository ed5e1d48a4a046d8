import { setImmediate } from 'node:timers/promises';
import type { Client, Device, Resource, Tensor } from '../../api.js';
import { collectGarbage } from '../collect.js';
import { expectHolds, hostOf, randomValues } from './values.js';
import type { Held, Values, World } from './world.js';

/** Steps by name, each with how often it is taken. One that finds nothing to work on does nothing. */
export type Steps = Readonly<
  Record<string, readonly [weight: number, take: (world: World) => void | Promise<void>]>
>;

/** Mostly one of the two newest, since the older ones are disposed. */
export function anyClient({ dice, clients }: World): Client {
  return dice.pick(dice.oneIn(12) ? clients : clients.slice(-2)) as Client;
}

function anyDevice(world: World): Device {
  const { devices } = anyClient(world);
  return devices[world.dice.oneIn(6) ? devices.length - 1 : 0] as Device;
}

export function keep({ tensors }: World, handle: Tensor, { pattern, length }: Values): void {
  tensors.push({ handle, client: handle.device.client, isDisposed: false, pattern, length });
}

function anyPool({ dice, tensors, buffers, executables }: World): Held<Resource>[] {
  return dice.oneIn(8) ? executables : dice.oneIn(6) ? buffers : tensors;
}

function create(world: World): void {
  const device = anyDevice(world);
  const values = randomValues(world.dice);
  const copy = world.dice.oneIn(3) ? 'if-needed' : 'always';
  const host = hostOf(values);
  world.start(
    'tensor',
    { certain: world.faultsOf(device) },
    (options) => device.client.tensor(host, { ...options, device, copy }),
    (tensor) => keep(world, tensor, values),
  );
  if (copy === 'always') host.data.fill(Number.NaN);
}

function read(world: World): void {
  const held = world.choose(world.tensors);
  if (!held) return;
  const { handle, length } = held;
  const offset = world.dice.oneIn(12) ? length + 1 : world.dice.below(3);
  const into = world.dice.oneIn(3) ? new Float32Array(Math.max(length - offset, 0)) : undefined;
  const certain = world.faultsOf(held);
  if (offset > length) certain.push('INVALID_ARGUMENT');
  const check = (data: ArrayBufferView): void => expectHolds(data, held, offset);
  if (world.dice.oneIn(3)) {
    world.attempt('readSync', { certain }, () => handle.readSync({ offset, into }), check);
  } else {
    world.start('read', { certain }, (options) => handle.read({ ...options, offset, into }), check);
  }
}

function clone(world: World): void {
  const held = world.choose(world.tensors);
  if (!held) return;
  world.attempt(
    'clone',
    { certain: world.faultsOf(held) },
    () => held.handle.clone(),
    (tensor) => keep(world, tensor, held),
  );
}

function move(world: World): void {
  const held = world.choose(world.tensors);
  if (!held) return;
  const device = anyDevice(world);
  world.start(
    'to',
    { certain: [...world.faultsOf(held), ...world.faultsOf(device)] },
    (options) => held.handle.to(device, options),
    (tensor) => keep(world, tensor, held),
  );
}

function toBuffer(world: World): void {
  const held = world.choose(world.tensors);
  if (!held) return;
  world.start(
    'toBuffer',
    { certain: world.faultsOf(held) },
    (options) => held.handle.toBuffer(options),
    (handle) => world.buffers.push({ ...held, handle, isDisposed: false }),
  );
}

function toTensor(world: World): void {
  const held = world.choose(world.buffers);
  if (!held) return;
  const byteOffset = world.dice.oneIn(12) ? 4 : 0;
  const certain = world.faultsOf(held);
  if (byteOffset > 0) certain.push('INVALID_ARGUMENT');
  world.start(
    'toTensor',
    { certain },
    (options) => held.handle.toTensor('float32', [held.length], { ...options, byteOffset }),
    (tensor) => keep(world, tensor, held),
  );
}

function dispose(world: World): void {
  const held = world.dice.pick(anyPool(world));
  if (!held) return;
  held.isDisposed = true;
  held.handle.dispose();
}

async function replaceClient(world: World): Promise<void> {
  world.close(world.clients.at(-2) as Client);
  world.clients.push(await world.subject.connect());
}

export const MEMORY_STEPS: Steps = {
  create: [30, create],
  read: [50, read],
  clone: [8, clone],
  move: [24, move],
  toBuffer: [10, toBuffer],
  toTensor: [10, toTensor],
  dispose: [30, dispose],
  forget: [16, (world) => void world.dice.take(anyPool(world))],
  abort: [14, (world) => world.abortOne()],
  settle: [150, (world) => world.dice.take(world.calls)?.settle()],
  wait: [16, () => setImmediate()],
  collect: [2, collectGarbage],
  replaceClient: [1, replaceClient],
};
