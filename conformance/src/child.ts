// Judges the cases that its parent sends, so that a crash costs one case and not the whole run.

import { on } from 'node:events';
import { createClient } from '@tensorport/core';
import { PADDING } from '@tensorport/graph/padding';
import { testPadding } from '@tensorport/onnx-builder/padding';
import { judge } from './judge.js';

const padding = process.env.CONFORMANCE_PADDING as 'high' | 'low' | undefined;
if (padding) Object.assign(PADDING, testPadding(padding));

const folders = on(process, 'message');
const client = await createClient(process.argv[2] as string);
for await (const [folder] of folders) process.send?.(await judge(folder, client));
