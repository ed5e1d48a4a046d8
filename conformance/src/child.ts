// Judges the cases that its parent sends, so that a crash costs one case and not the whole run.

import { on } from 'node:events';
import { createClient } from '@tensorport/core';
import { judge } from './judge.js';

const folders = on(process, 'message');
const client = await createClient(process.argv[2] as string);
for await (const [folder] of folders) process.send?.(await judge(folder, client));
