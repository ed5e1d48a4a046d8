import { channel } from 'node:diagnostics_channel';
import { type Client, createClient, TensorportError } from '@tensorport/core';
import { isSize, messageOf } from '@tensorport/core/backend';
import cpu from '@tensorport/cpu';
import type { InferenceSession } from 'onnxruntime-common';
import { wrongValue } from './errors.js';
import { type ClientShare, shareClient } from './shared-clients.js';

interface Settings {
  readonly threads: number | undefined;
  readonly device: number;
}

interface Provider {
  readonly takesDeviceId: boolean;
  connect(settings: Settings): Promise<Client>;
}

const PROVIDERS = {
  cpu: {
    takesDeviceId: false,
    connect: ({ threads }) => createClient(cpu, { threads }),
  },
  cuda: {
    takesDeviceId: true,
    connect: connectCuda,
  },
  tensorrt: {
    takesDeviceId: true,
    connect: (settings) => createClient('tensorrt', settings),
  },
  iree: {
    takesDeviceId: false,
    connect: ({ threads }) => createClient('iree', { threads }),
  },
} satisfies Record<string, Provider>;

/** XLA runs it, which an app installs itself. */
async function connectCuda({ threads, device }: Settings): Promise<Client> {
  const options = { plugin: 'cuda', threads, createOptions: { visible_devices: [device] } };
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

/** A share in the client of the first provider that is usable. */
export async function connectFirst(
  providers: readonly InferenceSession.ExecutionProviderOption[],
  threads: number | undefined,
): Promise<ClientShare> {
  const failures = new Map<string, unknown>();
  for (const { name, device } of choicesAmong(providers)) {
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

/** The CPU stands in for a provider that no backend here matches, such as webgpu, after all others. */
function choicesAmong(configs: readonly InferenceSession.ExecutionProviderOption[]): Choice[] {
  const matched = configs.filter(({ name }) => Object.hasOwn(PROVIDERS, name));
  const standIn = matched.length < configs.length ? [{ name: 'cpu' }] : [];
  return [...matched, ...standIn].map(choiceOf);
}

function choiceOf(config: InferenceSession.ExecutionProviderOption): Choice {
  const { name, deviceId = 0 } = config as { name: Choice['name']; deviceId?: unknown };
  if (!PROVIDERS[name].takesDeviceId) return { name, device: 0 };
  if (!isSize(deviceId)) {
    throw wrongValue(`the deviceId of ${name}`, 'an integer from 0 up', deviceId, 'number');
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
