import { type Client, createClient } from '@tensorport/core';

/** By the backend that was asked for, if any. */
const shared = new Map<string | undefined, Promise<Client>>();

/** The client of models that are loaded without one. If a user disposes it, another takes its place. */
export async function defaultClient(backend?: string): Promise<Client> {
  const attempt = shared.get(backend) ?? createClient(backend);
  shared.set(backend, attempt);
  const forget = (): void => {
    if (shared.get(backend) === attempt) shared.delete(backend);
  };
  const client = await attempt.catch((error: unknown) => {
    forget();
    throw error;
  });
  if (isOpen(client)) return client;
  forget();
  return defaultClient(backend);
}

function isOpen(client: Client): boolean {
  try {
    client.devices[0]?.memoryStats();
    return true;
  } catch {
    return false;
  }
}
