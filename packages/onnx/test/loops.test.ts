import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { describe, expect, test, vi } from 'vitest';
import {
  bytesInUse,
  client,
  expectAgreement,
  failure,
  listen,
  load,
  random,
  runHere,
  usePadding,
} from './peer.js';
import { branch, loopBody, looping, number, start, step } from './subgraphs.js';

describe('Loop', () => {
  test('carries, captures and stacks, also with no iteration', async () => {
    const body = loopBody((b) => {
      const product = b.apply('MatMul', ['state', random([4, 4])]);
      const next = b.apply('Tanh', [b.apply('Add', [product, b.apply('Mul', ['x', step(b)])])]);
      return [next, [b.apply('ReduceSum', [next, ints(0)], { keepdims: 0 }), [4]]];
    });
    const calls = [start(5), start(0), start(3, false), start(-1), start(1, true, 3)];
    await expectAgreement(looping(body, ['y', 'sums']), calls);
  });

  test('stops when its body says so', async () => {
    const goOn = (b, next) =>
      b.apply('Less', [b.apply('ReduceMax', [next], { keepdims: 0 }), number(20)]);
    const body = loopBody((b) => [b.apply('Add', ['state', number(3)])], { goOn });
    await expectAgreement(looping(body), [start(100), start(2)]);
  });

  test('nests, with names that shadow those around them', async () => {
    const inner = loopBody((b) => [b.apply('Add', [b.apply('Add', ['state', 'x']), step(b)])]);
    const outer = loopBody((b) => [b.apply('Loop', ['i', 'going', 'state'], { body: inner })], {
      prefix: 'outer',
    });
    await expectAgreement(looping(outer), [start(4)]);
  });

  test('branches in its body, on values from two graphs up', async () => {
    const body = loopBody((b) => {
      const total = b.apply('ReduceSum', ['state'], { keepdims: 0 });
      const branches = {
        then_branch: branch('Sub', ['state', b.apply('Mul', [total, number(0.5)])]),
        else_branch: branch('Mul', ['state', 'x']),
      };
      return [b.apply('If', [b.apply('Greater', [total, number(0)])], branches), [total, []]];
    });
    await expectAgreement(looping(body, ['y', 'totals']), [start(6), start(3, true, 5)]);
  });

  test('runs inside a branch, and work goes on after it', async () => {
    const body = loopBody((b) => [b.apply('Concat', ['state', 'x'], { axis: 0 })]);
    const graph = new GraphBuilder();
    graph.input('n', 'int64', []);
    graph.input('c', 'bool', []);
    graph.input('x', 'float32', ['rows', 4]);
    const chosen = graph.apply('If', ['c'], {
      then_branch: branch('Loop', ['n', 'c', 'x'], { body }),
      else_branch: branch('Neg', ['x']),
    });
    graph.output(graph.apply('Softmax', [chosen], { axis: 0 }), 'float32');
    await expectAgreement(graph, [start(3), start(3, false), start(0)]);
  });

  test('keeps calls that run together apart', async () => {
    const body = loopBody((b) => [b.apply('Add', ['state', 'x']), ['state', ['rows', 4]]]);
    await using model = await load(looping(body, ['y', 'all']));
    const calls = [start(7), start(2, true, 3), start(4, true, 5)];
    const together = await Promise.all(calls.map((feeds) => runHere(model, feeds)));
    for (const [at, feeds] of calls.entries()) {
      expect(together[at]).toEqual(await runHere(model, feeds));
    }
  });

  test('traces a body once and compiles it for each bucket, though its state grows', async () => {
    usePadding('auto');
    const body = loopBody((b) => [b.apply('Concat', ['state', random([1, 4])], { axis: 0 })]);
    using traces = listen('tensorport:trace');
    using variants = listen('tensorport:variant');
    await expectAgreement(looping(body), [start(60)]);
    expect(variants.messages.length).toBeLessThan(15);
    expect(traces.messages.filter(({ shapes }) => 'state' in shapes && 'i' in shapes)).toHaveLength(
      1,
    );
  });

  test('compiles nothing for each iteration, and frees what they made', async () => {
    const body = loopBody((b) => [b.apply('Add', ['state', step(b)]), [step(b), []]]);
    await using model = await load(looping(body, ['y', 'steps']));
    await runHere(model, start(1));
    const before = bytesInUse();
    using variants = listen('tensorport:variant');
    const { steps } = await runHere(model, start(50));
    expect([...steps.data]).toEqual(Array.from({ length: 50 }, (_, i) => i));
    expect(variants.messages.filter(({ reason }) => reason !== 'steady')).toEqual([]);
    expect(bytesInUse()).toBe(before);
  });

  test('slices by the number of the iteration with a few programs', async () => {
    const body = loopBody((b) => {
      const from = b.apply('Unsqueeze', ['i', ints(0)]);
      const row = b.apply('Slice', [random([40, 4]), from, b.apply('Add', [from, ints(1)])]);
      return [b.apply('Add', ['state', row])];
    });
    using variants = listen('tensorport:variant');
    await expectAgreement(looping(body), [start(40)]);
    expect(variants.messages.length).toBeLessThan(10);
  });

  test('shares a weight with the graph around it', async () => {
    const body = loopBody((b) => [b.apply('Add', ['state', b.apply('Gather', ['table', 'i'])])]);
    const graph = looping(body);
    const table = random([65_536, 4]);
    graph.output(graph.apply('Gather', [graph.weight(table, 'table'), 'n']), 'float32');
    const before = bytesInUse();
    await using model = await load(graph);
    await runHere(model, start(3));
    const used = bytesInUse() - before;
    expect(used / table.data.byteLength).toBeCloseTo(1, 1);
  });

  test('can be aborted if it never ends, and the model works afterwards', async () => {
    await using model = await load(looping(loopBody((b) => [b.apply('Neg', ['state'])])));
    const expected = await runHere(model, start(2));
    const before = bytesInUse();
    const endless = model.run(start(2n ** 63n - 1n), { signal: AbortSignal.timeout(50) });
    await expect(endless).rejects.toMatchObject({ name: 'TimeoutError' });
    await expect.poll(bytesInUse).toBe(before);
    expect(await runHere(model, start(2))).toEqual(expected);
    expect(expected.y.data).toEqual(start(2).x.data);
  });

  test('is cut short by disposal if it never ends, while one that does end finishes', async () => {
    const before = bytesInUse();
    const model = await load(looping(loopBody(() => ['state'])));
    const runs = [2n ** 63n - 1n, 10_010].map((n) => runHere(model, start(n)));
    const [endless, long] = await Promise.allSettled([...runs, model.dispose()]);
    expect(endless.reason).toMatchObject(failure('DISPOSED', '(Loop)', '10000 iterations'));
    expect(long.value.y.data).toEqual(start(1).x.data);
    expect(bytesInUse()).toBe(before);
  });

  test.for([0, 1000, 5000])('stacks many outputs of %i rows', (rows) => {
    const body = loopBody((b) => [b.apply('Add', ['state', step(b)]), ['state', ['rows', 4]]]);
    return expectAgreement(looping(body, ['y', 'all']), [start(11, true, rows)]);
  });

  test('stops stacking at 2 GiB', async () => {
    await using model = await load(
      looping(
        loopBody(() => ['state', ['state']]),
        ['y', 'all'],
      ),
    );
    using x = await client.tensor({
      dtype: 'float32',
      shape: [2 ** 20, 4],
      data: new Float32Array(2 ** 22),
    });
    const { read } = Object.getPrototypeOf(x);
    // Pages that are never written cost the machine nothing.
    using _ = vi.spyOn(Object.getPrototypeOf(x), 'read').mockImplementation(function (options) {
      return options?.into ?? read.call(this, options);
    });
    await expect(model.run({ ...start(2n ** 63n - 1n), x })).rejects.toMatchObject(
      failure('LIMIT_EXCEEDED', '(Loop)', 'scan output "state', 'iteration 128'),
    );
  });

  test('names a scan output whose shape changes', async () => {
    const body = loopBody((b) => [b.apply('Concat', ['state', 'x'], { axis: 0 }), ['state']]);
    await using model = await load(looping(body, ['y', 'all']));
    await expect(model.run(start(2))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Loop)', '[2, 4]', '[4, 4] in iteration 1'),
    );
  });

  test('frees what it made if an iteration fails', async () => {
    const body = loopBody((b) => [b.apply('Add', ['state', b.apply('Gather', ['x', 'i'])])]);
    await using model = await load(looping(body));
    await runHere(model, start(2));
    const before = bytesInUse();
    await expect(model.run(start(3))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Gather)', 'from -2 to 1, but is 2'),
    );
    await expect.poll(bytesInUse).toBe(before);
  });
});
