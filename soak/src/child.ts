// Runs one case, in a process that has nothing else in its memory.

import { createClient } from '@tensorport/core';
import type { Settings } from './case.js';
import { CASES } from './cases.js';

const [name, settings] = JSON.parse(process.argv[2] as string) as [string, Settings];
const client = await createClient(settings.backend);
const { figures, failures } = await (CASES[name] as (typeof CASES)[string])(client, settings);
await client.dispose();
console.log(`${name} on ${settings.backend}: ${figures}`);
for (const failure of failures) console.error(`  failed: ${failure}`);
process.exitCode = failures.length > 0 ? 1 : 0;
