import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { createClient, type HostTensor, type Tensor } from '@tensorport/core';
import tensorrt, { buildPlan, type Flavour } from '@tensorport/tensorrt';
import { fetchSdk, sdks, whyNoGpu } from '@tensorport/tooling';
import { checkAgreement } from '../agreement.js';
import type { Case } from '../case.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate } from '../rounds.js';
import { emptyFolder } from '../scratch.js';
import { startNativePeer } from '../sides/native.js';
import { tensorRtFlags } from '../sides/tensorrt.js';
import { timeCalls } from '../timing.js';

const NAME = 'MiniLM on TensorRT, 1 × 128';
const TOKENS = { min: [1, 1], opt: [1, 128], max: [8, 128] };
const SHAPES = { input_ids: TOKENS, attention_mask: TOKENS, token_type_ids: TOKENS };

/** What we add to a run of one plan, from inputs on the device until the output is ready there. */
export const tensorRtRun: Case = {
  name: 'tensorrt-run',
  description: "a warm run of MiniLM's plan against C++ on the same library, only on a GPU",
  async *measure({ rounds }) {
    const obstacle = await whyNoGpu();
    if (obstacle !== undefined) return console.error(`Skipped: ${obstacle}`);
    const choice = await chooseLibrary();
    await using client = await createClient(tensorrt, choice);
    using plan = await buildPlan(await fetchMiniLm(), { ...choice, shapes: SHAPES });
    using executable = await client.compile({ format: 'plan', source: plan.bytes });

    await using folder = await emptyFolder();
    await writeFile(join(folder.path, 'plan'), plan.bytes);
    const feeds = miniLmFeeds(1, 128);
    const inputs: Tensor[] = [];
    for (const { name } of executable.inputs) {
      const feed = feeds[name] as HostTensor;
      await writeFile(join(folder.path, name), feed.data);
      inputs.push(await client.tensor(feed));
    }
    using peer = await startNativePeer<'time' | 'output', unknown>(
      'tensorrt_run_peer.cc',
      folder.path,
      {
        flags: await tensorRtFlags(choice.flavour, [choice.library]),
        args: [folder.path],
      },
    );

    using outputs = await executable.run(inputs);
    const output = (outputs[0] as Tensor).as('float32');
    const { shape } = output;
    const expected = Float32Array.from((await peer.takeTurn('output')) as number[]);
    const difference = checkAgreement(
      NAME,
      { output: { shape, data: await output.read() } },
      { output: { shape, data: expected } },
    );
    const times = await alternate(rounds, {
      ours: () => timeCalls(async () => (await executable.run(inputs))[Symbol.dispose]()),
      peer: async () => (await peer.takeTurn('time')) as number,
    });
    const goal = { of: 'ratio', atMost: 1.05 } as const;
    yield {
      name: NAME,
      unit: 'ms',
      summary: 'median',
      ...times,
      peerName: 'C++',
      goal,
      difference,
    };
  },
};

/** The peer links to the same file: the one that TENSORPORT_TENSORRT gives, or the pinned one. */
async function chooseLibrary(): Promise<{ library: string; flavour: Flavour }> {
  const place = resolve(
    process.env.TENSORPORT_TENSORRT ||
      join(await fetchSdk(sdks['tensorrt-rtx']), 'tensorrt_rtx_libs'),
  );
  const files = ['libtensorrt_rtx.so.1', 'libnvinfer.so.11'].map((name) => join(place, name));
  const library = files.find(existsSync) ?? place;
  return { library, flavour: basename(library).startsWith('libnvinfer') ? 'enterprise' : 'rtx' };
}
