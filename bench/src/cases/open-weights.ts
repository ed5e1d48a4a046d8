import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { fetchModelFile } from '@tensorport/hub';
import { openWeights } from '@tensorport/weights-mmap';
import type { Case, Measurement, Settings } from '../case.js';
import { BenchError } from '../errors.js';
import { alternate } from '../rounds.js';
import { timeCalls } from '../timing.js';
import { sparseCheckpoint } from '../weights/checkpoint.js';
import type { FirstOpen } from '../weights/first-open.js';
import { type SafeOpen, startSafeOpen, type Turn } from '../weights/safe-open.js';

/** What it costs to open a checkpoint, before any tensor is read. */
export const openingWeights: Case = {
  name: 'open-weights',
  description: "opening safetensors files against Python's safe_open, and a sparse 20 GB one",
  async *measure(settings) {
    using python = await startSafeOpen();

    const gpt2 = await fetchModelFile('openai-community/gpt2', 'model.safetensors');
    yield await compareOpening('Open gpt2', gpt2, python, settings);
    for (const tensors of [1000, 10_000, 100_000]) {
      await using file = await sparseCheckpoint(tensors, [16, 16]);
      const name = `Open ${tensors.toLocaleString('en-US')} tensors`;
      yield await compareOpening(name, file.path, python, settings);
    }
    yield* measureFirstOpen(settings);
  },
};

async function compareOpening(
  name: string,
  path: string,
  python: SafeOpen,
  { rounds }: Settings,
): Promise<Measurement> {
  const { ours, peer } = await alternate(rounds, {
    ours: () => takeTurn(path),
    peer: () => python.takeTurn(path),
  });
  const counts = new Set([...ours, ...peer].map(({ tensors }) => tensors));
  if (counts.size > 1) {
    throw new BenchError(`${name}: the sides found ${[...counts].join(' and ')} tensors.`);
  }
  return {
    name,
    unit: 'ms',
    summary: 'median',
    ours: ours.map(({ ms }) => ms),
    peer: peer.map(({ ms }) => ms),
    peerName: 'safe_open',
    goal: { of: 'ratio', atMost: 1 },
  };
}

async function takeTurn(path: string): Promise<Turn> {
  const ms = await timeCalls(async () => (await openWeights(path)).dispose());
  using weights = await openWeights(path);
  return { ms, tensors: weights.names.length };
}

async function* measureFirstOpen({ rounds }: Settings): AsyncIterable<Measurement> {
  await using file = await sparseCheckpoint(400, [2500, 5000]);
  const script = fileURLToPath(new URL('../weights/first-open.js', import.meta.url));
  const costs: FirstOpen[] = [];
  for (let round = 0; round < rounds; round++) {
    const { stdout } = await promisify(execFile)(process.execPath, [script, file.path]);
    costs.push(JSON.parse(stdout) as FirstOpen);
  }
  yield {
    name: 'New process, open 20 GB',
    unit: 'ms',
    summary: 'median',
    ours: costs.map(({ ms }) => ms),
    goal: { of: 'ours', atMost: 50 },
  };
  yield {
    name: 'New process, open 20 GB, added memory',
    unit: 'MB',
    summary: 'worst',
    ours: costs.map(({ addedResidentBytes }) => addedResidentBytes / 1e6),
    goal: { of: 'ours', atMost: 20 },
  };
}
