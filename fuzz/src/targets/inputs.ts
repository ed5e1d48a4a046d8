// The files that the command line takes tensors from.

import { hostTensor } from '@tensorport/core';
import { valueFromJson } from '../../../packages/cli/dist/formats/json-input.js';
import { encodeJson } from '../../../packages/cli/dist/formats/json-output.js';
import { parseJson } from '../../../packages/cli/dist/formats/json-syntax.js';
import { encodeNpy, readNpy } from '../../../packages/cli/dist/formats/npy.js';
import { mutateBytes } from '../mutate/bytes.js';
import { mutateJson } from '../mutate/json.js';
import { mutateText } from '../mutate/text.js';
import type { Target } from '../target.js';

const NPY = { version: 6, headerLength: 8, header: 10 } as const;

const TENSORS = [
  hostTensor('float32', [2, 3], [1, 2, 3, 4.5, Infinity, -0]),
  hostTensor('int64', [], [7]),
  hostTensor('bool', [2, 0], []),
  hostTensor('complex64', [1, 2], [1, 2, 3, 4]),
];

/** Version 2 has room for a longer header. */
function withHeader(file: Buffer, change: (header: string) => string): Buffer {
  const end = NPY.header + file.readUInt16LE(NPY.headerLength);
  const header = Buffer.from(change(file.toString('latin1', NPY.header, end)), 'latin1');
  const fields = Buffer.from([2, 0, 0, 0, 0, 0]);
  fields.writeUInt32LE(header.length, 2);
  return Buffer.concat([file.subarray(0, NPY.version), fields, header, file.subarray(end)]);
}

export const npy: Target = {
  samples: () =>
    TENSORS.map((tensor) => Buffer.concat(encodeNpy('x', tensor))).flatMap((file) => {
      const swapped = file.toString('latin1').replace('False', 'True ').replace("'<", "'>");
      return [file, Buffer.from(swapped, 'latin1')];
    }),
  mutate: (sample, random) =>
    random.oneIn(3)
      ? mutateBytes(sample, random)
      : withHeader(sample, (header) => mutateText(header.trim(), random)),
  read: (bytes) => readNpy({ name: 'x.npy', bytes }),
};

export const json: Target = {
  samples: () =>
    TENSORS.map((tensor) => JSON.parse(encodeJson(new Map([['x', tensor]]))).x).map((tensor) =>
      Buffer.from(JSON.stringify(tensor)),
    ),
  mutate: mutateJson,
  read: (bytes) => valueFromJson(parseJson({ name: 'x.json', bytes }), { dtype: 'float32' }),
};
