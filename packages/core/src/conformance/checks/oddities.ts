import type { Client, ReadOptions } from '../../api.js';
import { expectCoded } from '../expect-coded.js';
import { expectArithmetic, expectValues } from '../expectations.js';
import { A, B } from '../samples.js';
import type { Checks } from '../subject.js';

/** What only core's own methods could mistake for an argument. */
async function lookalikes(client: Client): Promise<unknown[]> {
  const disposed = await client.tensor(A);
  disposed.dispose();
  const claims = { length: { value: 4 }, byteLength: { value: 16 } };
  const boastful = Object.defineProperties(new Float32Array(1), claims);
  const circular = { data: {} };
  circular.data = circular;
  const arrays = [boastful, new ArrayBuffer(16), new Array(2 ** 32 - 1), [[]], [2 ** 40]];
  const ours = [client, client.devices[0], disposed, { ...disposed }, await client.buffer(16)];
  return [...arrays, ...ours, circular, Promise.resolve(A)];
}

const signal = undefined;

/** Whatever JavaScript passes, in whatever place, the call works or its error has a code. */
export const oddities: Checks = {
  async inMemoryCalls(_, client) {
    const more = await lookalikes(client);
    const [tensor, buffer] = [await client.tensor(A), await client.buffer(16)];
    const { device } = tensor;
    const placing = { device, copy: 'if-needed', signal } as const;
    const reading: ReadOptions<Float32Array> = { into: new Float32Array(4), offset: 0, length: 4 };
    await expectCoded((contents) => client.buffer(contents), [16], more);
    await expectCoded((host) => client.tensor(host), [A], more);
    await expectCoded((host, options) => client.tensor(host, options), [A, placing], more);
    await expectCoded((options) => tensor.read(options), [reading], more);
    await expectCoded((options) => tensor.readSync(options), [reading], more);
    await expectCoded((dtype) => tensor.clone().as(dtype), ['float32' as const], more);
    await expectCoded((to, options) => tensor.to(to, options), [device, { signal }], more);
    await expectCoded((options) => tensor.toBuffer(options), [{ signal }], more);
    await expectCoded((into) => buffer.read({ into }), [new Uint8Array(16)], more);
    await expectCoded(
      (dtype, shape, options) => buffer.toTensor(dtype, shape, options),
      ['float32' as const, [1], { byteOffset: 0 }],
      more,
    );
    await expectValues(tensor, A.data);
  },

  async inProgramCalls(subject, client) {
    const more = await lookalikes(client);
    const executable = await subject.arithmetic(client);
    const program = subject.programs.sumAndDifference([4]);
    const { format, source } = program;
    const [saved, b] = [await executable.serialize(), await client.tensor(B)];
    const compiling = { constants: undefined, donatable: undefined, entryPoint: undefined };
    const running = { donate: undefined, signal };
    await expectCoded((given) => client.compile(given), [undefined as never], more);
    await expectCoded((own) => client.compile({ ...program, ...own }), [{ format, source }], more);
    await expectCoded((options) => client.compile(program, options), [compiling], more);
    await expectCoded((bytes) => client.loadExecutable(bytes), [saved], more);
    await expectCoded((constants) => client.loadExecutable(saved, { constants }), [[b]], more);
    await expectCoded((list, options) => executable.run(list, options), [[A, b], running], more);
    await expectCoded(
      (list, options) => executable.runSync(list, options),
      [[A, b], running],
      more,
    );
    await expectCoded((lists) => executable.runAcross(lists), [[[A, b]]], more);
    await expectCoded((options) => executable.serialize(options), [{ signal }], more);
    await expectArithmetic(await executable.run([A, b]));
  },
};
