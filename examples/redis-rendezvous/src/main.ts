import { createClient } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import { program } from 'commander';
import { openRedisStore } from './redis-store.js';

interface Flags {
  readonly redis: string;
  readonly job: string;
  readonly node: number;
  readonly nodes: number;
  readonly plugin: string;
  readonly options: string;
}

async function join({ redis, job, node, nodes, plugin, options }: Flags): Promise<void> {
  using store = await openRedisStore(redis, job);
  const createOptions = { ...JSON.parse(options), node_id: node, num_nodes: nodes };
  await using client = await createClient(pjrt, { plugin, store, createOptions });
  console.log(`${client.platform} ${client.platformVersion}`);
  console.log(
    `process ${client.processIndex} has ${client.devices.length} of ${client.allDevices.length} devices`,
  );
}

await program
  .description('Joins a job of several processes, and prints what this one sees of it.')
  .requiredOption('--redis <url>', 'the server that all processes can reach')
  .requiredOption('--job <name>', 'the same for all processes, and new for each launch')
  .requiredOption('--node <index>', "this process's place, from 0", Number)
  .requiredOption('--nodes <count>', 'how many processes there are', Number)
  .option('--plugin <name or path>', 'the PJRT plugin', 'cuda')
  .option('--options <json>', 'more options for the plugin', '{}')
  .action(join)
  .parseAsync()
  .catch((error: Error) => program.error(error.message));
