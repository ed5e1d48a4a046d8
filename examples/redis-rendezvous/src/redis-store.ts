import { setTimeout as sleep } from 'node:timers/promises';
import { createClient, RESP_TYPES } from '@redis/client';
import type { KeyValueStore } from '@tensorport/pjrt';

const POLL_MS = 25;
const KEPT_SECONDS = 24 * 60 * 60;

/** Connects to Redis. Keys start with `job`, which must be new for each launch. */
export async function openRedisStore(
  url: string,
  job: string,
): Promise<KeyValueStore & Disposable> {
  // A server that comes back may have lost the keys, so a lost connection fails the job.
  const connection = createClient({ url, socket: { reconnectStrategy: false } });
  // The commands reject too, and an error event with no listener would end the process.
  connection.on('error', () => {});
  await connection.connect();
  const redis = connection.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
  const nameOf = (key: Uint8Array) => Buffer.concat([Buffer.from(`${job}:`), key]);
  const tryGet = async (key: Uint8Array) => (await redis.get(nameOf(key))) ?? undefined;

  return {
    tryGet,

    // Redis's blocking commands would hold up every other call on the connection.
    async get(key, timeoutMs, signal) {
      const deadline = performance.now() + timeoutMs;
      do {
        const value = await tryGet(key);
        if (value) return value;
        await sleep(POLL_MS, undefined, { signal });
      } while (performance.now() < deadline);
      throw new Error(`no process of the job ${job} put the key within ${timeoutMs} ms.`);
    },

    async put(key, value) {
      await redis.set(nameOf(key), Buffer.from(value), {
        expiration: { type: 'EX', value: KEPT_SECONDS },
      });
    },

    [Symbol.dispose]() {
      if (connection.isOpen) connection.destroy();
    },
  };
}
