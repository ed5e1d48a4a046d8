import { expect, test } from 'vitest';
import { listDrivers } from '../src/index.js';
import { compileRaw, connect, floats, valuesOf } from './programs.js';

const DOUBLE = `func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = arith.addf %x, %x : tensor<2xf32>
  return %y : tensor<2xf32>
}`;

// IREE keeps its types and the CPU's features in globals. `pnpm test:tsan` sees any write to them.

test('clients load modules side by side', async () => {
  const source = compileRaw(DOUBLE);
  const clients = await Promise.all([connect(), connect(), connect()]);
  const loads = clients.map((client) => client.compile({ format: 'vmfb', source }));
  for (const executable of await Promise.all(loads)) {
    expect(valuesOf(await executable.run([floats(3, 4)]))).toEqual([[6, 8]]);
  }
});

test.for(['local-task', 'local-sync'] as const)(
  'runs on %s go on while other drivers open',
  async (driver) => {
    const source = compileRaw(DOUBLE, '--iree-hal-local-target-device-backends=vmvx');
    const executable = await (await connect({ driver })).compile({ format: 'vmfb', source });
    const runs = Array.from({ length: 50 }, (_, at) => executable.run([floats(at, 1)]));
    await Promise.all([listDrivers(), connect({ driver })]);
    for (const [at, outputs] of (await Promise.all(runs)).entries()) {
      expect(valuesOf(outputs)).toEqual([[2 * at, 2]]);
    }
  },
);
