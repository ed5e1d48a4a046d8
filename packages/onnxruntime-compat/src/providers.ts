import { channel } from 'node:diagnostics_channel';
import { type Client, createClient, TensorportError } from '@tensorport/core';
import { invalidArgument, isSize, messageOf } from '@tensorport/core/backend';
import cpu from '@tensorport/cpu';
import type { InferenceSession } from 'onnxruntime-common';
import { type ClientShare, shareClient } from './shared-clients.js';

/**
 * A name that `executionProviders` takes.
 * @public
 */
export interface SupportedBackend {
  name: string;
  /** False if it needs another package, or a GPU's libraries. */
  bundled: boolean;
}

interface Settings {
  readonly threads: number | undefined;
  readonly device: number;
}

interface Provider {
  readonly bundled: boolean;
  readonly takesDeviceId: boolean;
  connect(settings: Settings): Promise<Client>;
}

const PROVIDERS = {
  cpu: {
    bundled: true,
    takesDeviceId: false,
    connect: ({ threads }) => createClient(cpu, { threads }),
  },
  cuda: {
    bundled: false,
    takesDeviceId: true,
    connect: connectCuda,
  },
  tensorrt: {
    bundled: false,
    takesDeviceId: true,
    connect: (settings) => createClient('tensorrt', settings),
  },
  iree: {
    bundled: false,
    takesDeviceId: false,
    connect: ({ threads }) => createClient('iree', { threads }),
  },
} satisfies Record<string, Provider>;

/** XLA runs it, which an app installs itself. */
async function connectCuda({ threads }: Settings): Promise<Client> {
  const options = { plugin: 'cuda', threads };
  return createClient('pjrt', options).catch((cause: unknown) => {
    if (!(cause instanceof TensorportError) || cause.code !== 'BACKEND_NOT_INSTALLED') throw cause;
    const detail = `the cuda provider runs on @tensorport/pjrt, and ${cause.detail}`;
    throw new TensorportError(cause.code, detail, { cause, fix: cause.fix });
  });
}

interface Choice {
  readonly name: keyof typeof PROVIDERS;
  readonly device: number;
}

const attempts = channel('tensorport:provider');

/**
 * The execution providers that this package knows, whether or not they are usable here.
 * @public
 */
export function listSupportedBackends(): SupportedBackend[] {
  return Object.entries(PROVIDERS).map(([name, { bundled }]) => ({ name, bundled }));
}

/** A share in the client of the first provider that is usable. With none listed, that is the CPU. */
export async function connectFirst(
  providers: readonly InferenceSession.ExecutionProviderConfig[],
  threads: number | undefined,
): Promise<ClientShare> {
  const choices = (providers.length > 0 ? providers : ['cpu']).map(choiceOf);
  const failures = new Map<string, unknown>();
  for (const { name, device } of choices) {
    try {
      const connect = (): Promise<Client> => PROVIDERS[name].connect({ threads, device });
      const share = await shareClient(JSON.stringify([name, threads, device]), connect);
      attempts.publish({ name, client: share.client });
      return share;
    } catch (error) {
      attempts.publish({ name, error });
      // The choice lasts as long as the session, and the system's limit may not.
      if (error instanceof TensorportError && error.code === 'LIMIT_EXCEEDED') throw error;
      failures.set(name, error);
    }
  }
  throw noneUsable(failures);
}

/** onnxruntime-common has already removed the names that are not registered. */
function choiceOf(config: InferenceSession.ExecutionProviderConfig): Choice {
  const given = typeof config === 'string' ? { name: config } : config;
  const { name, deviceId = 0 } = given as { name: Choice['name']; deviceId?: unknown };
  if (!PROVIDERS[name].takesDeviceId) return { name, device: 0 };
  if (!isSize(deviceId)) {
    throw invalidArgument(`the deviceId of ${name}`, 'an integer from 0 up', deviceId);
  }
  if (name === 'cuda' && deviceId !== 0) {
    const detail = `the cuda provider runs on the first GPU, but its deviceId is ${deviceId}.`;
    throw new TensorportError('UNSUPPORTED', detail, {
      fix: 'Choose the GPU with CUDA_VISIBLE_DEVICES.',
    });
  }
  return { name, device: deviceId };
}

function noneUsable(failures: ReadonlyMap<string, unknown>): TensorportError {
  const [cause] = failures.values();
  const known = cause instanceof TensorportError ? cause : undefined;
  const reasons = Array.from(failures, ([name, error]) => `\n  ${name}: ${messageOf(error)}`);
  const detail = `none of the execution providers is usable.${reasons.join('')}\n`;
  return new TensorportError(known?.code ?? 'INTERNAL', detail, { cause, fix: known?.fix });
}
