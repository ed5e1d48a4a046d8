import { join } from 'node:path';
import { buildPlan } from '@tensorport/tensorrt';
import { fetchSdk, sdks } from '@tensorport/tooling';
import type { Case } from '../case.js';
import { BenchError } from '../errors.js';
import { fetchMiniLm } from '../models/minilm.js';
import { alternate } from '../rounds.js';
import { emptyFolder } from '../scratch.js';
import { startNativePeer } from '../sides/native.js';
import { tensorRtFlags } from '../sides/tensorrt.js';
import { watchEventLoop } from '../stall.js';

const LIBRARIES = ['libtensorrt_rtx.so.1', 'libtensorrt_onnxparser_rtx.so.1'];
const TOKENS = { min: [1, 1], opt: [1, 16], max: [8, 128] };
const SHAPES = { input_ids: TOKENS, attention_mask: TOKENS, token_type_ids: TOKENS };

interface Build {
  readonly ms: number;
  readonly size: number;
}

/** What we add to TensorRT-RTX's own build, which needs no GPU. */
export const tensorRtBuild: Case = {
  name: 'tensorrt-build',
  description: "building MiniLM's plan against C++ on the same library, and the longest stall",
  async *measure({ rounds }) {
    const model = await fetchMiniLm();
    const library = join(await fetchSdk(sdks['tensorrt-rtx']), 'tensorrt_rtx_libs');
    await using folder = await emptyFolder();
    using peer = await startNativePeer<'build', Build>('tensorrt_build_peer.cc', folder.path, {
      flags: await tensorRtFlags(
        'rtx',
        LIBRARIES.map((name) => join(library, name)),
      ),
      args: [model, ...[TOKENS.min, TOKENS.opt, TOKENS.max].flat().map(String)],
    });

    const stalls: number[] = [];
    async function ours(): Promise<Build> {
      const start = performance.now();
      const watched = await watchEventLoop(() => buildPlan(model, { shapes: SHAPES, library }));
      using plan = watched.result;
      stalls.push(watched.stallMs);
      return { ms: performance.now() - start, size: plan.size };
    }
    const turns = { ours, peer: () => peer.takeTurn('build') };
    // The first build of each side also pages the library in.
    const sizes = [(await turns.ours()).size, (await turns.peer()).size];
    if (sizes[0] !== sizes[1]) throw new BenchError(`The plans have ${sizes.join(' and ')} bytes.`);
    const builds = await alternate(rounds, turns);

    yield {
      name: "Building MiniLM's plan",
      unit: 'ms',
      summary: 'median',
      ours: builds.ours.map(({ ms }) => ms),
      peer: builds.peer.map(({ ms }) => ms),
      peerName: 'C++',
      goal: { of: 'ratio', atMost: 1.1 },
    };
    const goal = { of: 'ours', atMost: 15 } as const;
    yield { name: 'Stall in building a plan', unit: 'ms', summary: 'worst', ours: stalls, goal };
  },
};
