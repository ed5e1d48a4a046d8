import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import type { Client } from '../../api.js';
import { expectArithmetic, expectError } from '../expectations.js';
import { A, B } from '../samples.js';
import type { Checks, Subject } from '../subject.js';

async function save(subject: Subject, client: Client): Promise<Buffer> {
  return Buffer.from(await (await subject.arithmetic(client)).serialize());
}

/** What another machine would have saved: other fields in the header, and a checksum to match. */
function savedElsewhere(saved: Buffer, fields: object): Buffer {
  const payloadAt = 48 + saved.readUInt32LE(44);
  const header = { ...JSON.parse(saved.toString('utf8', 48, payloadAt)), ...fields };
  const json = Buffer.from(JSON.stringify(header));
  const forged = Buffer.concat([saved.subarray(0, 48), json, saved.subarray(payloadAt)]);
  forged.writeUInt32LE(json.length, 44);
  createHash('sha256').update(forged.subarray(44)).digest().copy(forged, 12);
  return forged;
}

function expectIncompatible(client: Client, bytes: Uint8Array, message?: RegExp): Promise<void> {
  return expectError(client.loadExecutable(bytes), 'INCOMPATIBLE_ARTIFACT', message);
}

export const saved: Checks = {
  async loadsInAnotherClient(subject, client) {
    const original = await subject.arithmetic(client);
    const bytes = await original.serialize();
    await client.dispose();
    const other = await subject.connect();
    const loaded = await other.loadExecutable(Buffer.concat([Buffer.of(0), bytes]).subarray(1));
    expect([loaded.inputs, loaded.outputs]).toEqual([original.inputs, original.outputs]);
    await expectArithmetic(await loaded.run([A, B]));
    await expectArithmetic((await other.loadExecutable(await loaded.serialize())).runSync([A, B]));
  },

  async whatTheCacheGaveCanBeSaved(subject, client) {
    await subject.arithmetic(client);
    const loaded = await client.loadExecutable(await save(subject, client));
    await expectArithmetic(await loaded.run([A, B]));
  },

  async keepsNoArray(subject, client) {
    const bytes = await save(subject, client);
    const loaded = await client.loadExecutable(bytes);
    bytes.fill(0);
    await expectArithmetic(await loaded.run([A, B]));
  },

  async damageIsRefused(subject, client) {
    const bytes = await save(subject, client);
    await expectIncompatible(client, Buffer.from('<html>Not found</html>'.repeat(9)), /header/);
    await expectIncompatible(client, Buffer.concat([bytes, Buffer.of(0)]), /checksum/);
    for (const at of [0, 9, 20, 45, 60, bytes.length >> 1, bytes.length - 1]) {
      await expectIncompatible(client, bytes.subarray(0, at));
      const flipped = Buffer.from(bytes);
      flipped.writeUInt8(bytes.readUInt8(at) ^ 1, at);
      await expectIncompatible(client, flipped);
    }
    await expectArithmetic(await (await client.loadExecutable(bytes)).run([A, B]));
  },

  async otherOriginsAreRefused(subject, client) {
    const bytes = await save(subject, client);
    await client.loadExecutable(savedElsewhere(bytes, {}));
    await expectIncompatible(client, savedElsewhere(bytes, { backend: 'abacus' }), /abacus/);
    await expectIncompatible(client, savedElsewhere(bytes, { runtime: 'beads 2' }), /beads 2/);
    await expectIncompatible(client, savedElsewhere(bytes, { features: ['avx9'] }), /needs avx9/);
    bytes.writeUInt32LE(1000, 8);
    await expectIncompatible(client, bytes, /format version 1000/);
  },
};
