import { hostTensor } from '@tensorport/core';
import * as ir from '../src/ir.js';

const { PAGE_LENGTH } = ir;

/** Ragged chunks on shuffled pages, with NaN in every slot that no token has been written to. */
export function randomPagedAttention({ draw, feed, isLarge }) {
  const [layers, keyHeads] = draw.shape(2, 1, isLarge ? 2 : 3);
  const sharing = draw.pick(isLarge ? [1, 3, 7] : [1, 2, 5, 50]);
  const depth = draw.pick(isLarge ? [64, 80, 96, 256] : [1, 6, 16, 20]);
  const chunks = draw.list(draw.int(1, isLarge ? 2 : 3), () => ({
    past: isLarge ? draw.int(300, 700) : draw.pick([0, 5, 31, 126]),
    count: draw.pick(isLarge ? [1, 1, 2, 40] : [1, 3, 9]),
  }));
  const lengths = chunks.flatMap(({ past, count }) =>
    ir.axesFrom(0, Math.ceil((past + count) / PAGE_LENGTH)).map((at) => past - at * PAGE_LENGTH),
  );
  const pages = draw.shuffle(ir.axesFrom(0, lengths.length + 1)).slice(1);
  const shape = [pages.length + 1, layers, keyHeads, 2, PAGE_LENGTH * depth];
  const blockLength = PAGE_LENGTH * depth;
  const pageSize = layers * keyHeads * 2 * blockLength;
  const elements = Array.from({ length: shape[0] * pageSize }, (_, at) => {
    const isKey = Math.floor(at / blockLength) % 2 === 1;
    const offset = (isKey ? at : Math.floor(at / depth)) % PAGE_LENGTH;
    const isWritten = offset < lengths[pages.indexOf(Math.floor(at / pageSize))];
    return isWritten ? draw.float(-1, 1) : Number.NaN;
  });
  const [starts, positions] = [[], []];
  let start = 0;
  for (const { past, count } of chunks) {
    starts.push(...draw.list(count, () => start));
    positions.push(...ir.axesFrom(past, count));
    start += Math.ceil((past + count) / PAGE_LENGTH);
  }
  const fused = feed(draw.tensor([starts.length, keyHeads * (sharing + 2), depth]));
  const integers = (list) => feed(hostTensor('int32', [list.length], list));
  const outputs = ir.pagedAttention(
    feed(hostTensor(draw.pick(['float32', 'float16']), shape, elements)),
    ir.partsAlong(fused, 1, [keyHeads * sharing, keyHeads, keyHeads]),
    { pages: integers(pages), starts: integers(starts), positions: integers(positions) },
    {
      layer: draw.int(0, layers - 1),
      scale: 1 / Math.sqrt(depth),
      window: draw.pick([undefined, undefined, 1, 7, 200]),
      softcap: draw.pick([undefined, 1.5]),
    },
  );
  return { outputs, absolute: 5e-6 };
}
