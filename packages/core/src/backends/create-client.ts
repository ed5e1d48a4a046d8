import type { AbortOptions, Backend, BackendStatus, Client, ClientOptions } from '../api.js';
import { abortable, signalOf } from '../async/abort.js';
import { invalidArgument, messageOf, TensorportError } from '../errors.js';
import { checkBackend, importBackend, MODEL_BACKENDS, OWN_BACKENDS } from './resolve.js';

const MAX_THREADS = 1024;

/**
 * Starts a client of an imported backend, with that backend's own options and client type.
 * @public
 */
export function createClient<C extends Client, O extends ClientOptions>(
  backend: Backend<C, O>,
  options?: O,
): Promise<C>;
/**
 * Starts a client of the backend with this name, such as `pjrt`. With no name it takes the first
 * of cpu, tensorrt, pjrt and iree that is installed and works, and `client.passedOver` says why it took no other.
 * @public
 */
export function createClient(backend?: string | Backend, options?: ClientOptions): Promise<Client>;
export async function createClient(
  backend?: string | Backend,
  options: ClientOptions = {},
): Promise<Client> {
  const signal = signalOf(options);
  const { threads = 1 } = options;
  if (!Number.isInteger(threads) || threads < 1 || threads > MAX_THREADS) {
    throw invalidArgument('threads', `an integer from 1 to ${MAX_THREADS}`, threads);
  }
  const client = backend === undefined ? connectBest(options) : connect(backend, options);
  return abortable(client, signal);
}

/**
 * Tries each of tensorport's backends, and says whether it is usable here, or why not and the fix.
 * @public
 */
export async function listBackends(options?: AbortOptions): Promise<BackendStatus[]> {
  const signal = signalOf(options);
  const probe = async (name: string): Promise<BackendStatus> => {
    try {
      await (await connect(name, { signal })).dispose();
      return { name, usable: true };
    } catch (error) {
      return unusable(name, error);
    }
  };
  return abortable(Promise.all(OWN_BACKENDS.map(probe)), signal);
}

async function connect(backend: string | Backend, options: ClientOptions): Promise<Client> {
  const loaded =
    typeof backend === 'string' ? await importBackend(backend) : checkBackend(backend, 'backend');
  return loaded.connect(options);
}

async function connectBest(options: ClientOptions): Promise<Client> {
  const passedOver: BackendStatus[] = [];
  for (const name of MODEL_BACKENDS) {
    try {
      const client = await connect(name, options);
      return Object.assign(client, { passedOver: [...passedOver, ...client.passedOver] });
    } catch (error) {
      options.signal?.throwIfAborted();
      // The choice lasts as long as the client, and the system's limit may not.
      if (error instanceof TensorportError && error.code === 'LIMIT_EXCEEDED') throw error;
      passedOver.push(unusable(name, error));
    }
  }
  const installed = passedOver.find(({ code }) => code !== 'BACKEND_NOT_INSTALLED');
  const reasons = passedOver.map(({ name, reason }) => `\n  ${name}: ${reason}`).join('');
  throw new TensorportError(
    installed?.code ?? 'BACKEND_NOT_INSTALLED',
    `no backend that can run a model is usable.${reasons}\n`,
    { fix: installed ? installed.fix : 'Install @tensorport/cpu.' },
  );
}

function unusable(name: string, error: unknown): BackendStatus {
  const known = error instanceof TensorportError ? error : undefined;
  const code = known?.code ?? 'INTERNAL';
  return { name, usable: false, code, reason: messageOf(error), fix: known?.fix };
}
