import { channel } from 'node:diagnostics_channel';
import { type Binding, loadBinding } from './binding.js';
import { type Build, buildDouble } from './build.js';
import { type CompiledKernel, saveSource } from './kernels.js';

interface Installation {
  readonly build: Build;
  readonly binding: Binding;
}

let installation: Promise<Installation> | undefined;

/** Makes the double this thread's driver, and tells it of each kernel that the thread compiles. */
export async function install(): Promise<Installation> {
  installation ??= load();
  const installed = await installation;
  process.env.TENSORPORT_CUDA_DRIVER = installed.build.library;
  return installed;
}

// Node holds channels weakly, so this reference keeps the subscription.
const kernels = channel('tensorport:kernel');

async function load(): Promise<Installation> {
  const build = await buildDouble();
  const binding = loadBinding(build.binding);
  kernels.subscribe((kernel) => saveSource(kernel as CompiledKernel, build.kernels, binding));
  return { build, binding };
}
