import type { Client } from '@tensorport/core';

/** One session's use of a client. Release it once. */
export interface ClientShare {
  readonly client: Client;
  release(): Promise<void>;
}

interface Entry {
  readonly client: Promise<Client>;
  /** Includes those who still wait for the client, so that it is not disposed under them. */
  users: number;
}

const entries = new Map<string, Entry>();

/** Callers with the same `key` get the same client, which is disposed when the last releases it. */
export async function shareClient(
  key: string,
  connect: () => Promise<Client>,
): Promise<ClientShare> {
  const entry = entries.get(key) ?? { client: connect(), users: 0 };
  entries.set(key, entry);
  entry.users++;
  const leave = (): boolean => --entry.users === 0 && entries.delete(key);
  const client = await entry.client.catch((error: unknown) => {
    leave();
    throw error;
  });
  return {
    client,
    async release() {
      if (leave()) await client.dispose();
    },
  };
}
