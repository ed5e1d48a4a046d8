import { ARCHITECTURES, architectureAmong, OBJECT } from '@tensorport/llm/tools';
import { bert, roberta } from './networks/bert.js';
import { asEncoder } from './networks/decoders.js';
import { distilBert } from './networks/distilbert.js';
import { modernBert } from './networks/modernbert.js';
import { mpnet } from './networks/mpnet.js';
import type { EncoderArchitecture } from './networks/network.js';

const ALL: readonly EncoderArchitecture[] = [
  bert,
  distilBert,
  modernBert,
  mpnet,
  roberta,
  ...ARCHITECTURES.map(asEncoder),
];

/** Whether a model with this config.json can run from its safetensors. */
export function knowsArchitecture(config: unknown): boolean {
  if (!OBJECT.holds(config) || hasOwnCode(config.auto_map)) return false;
  return findArchitecture(config) !== undefined;
}

/** Such a model may differ in any way from the architecture whose name it keeps. */
export function hasOwnCode(autoMap: unknown): boolean {
  return OBJECT.holds(autoMap) && autoMap.AutoModel !== undefined;
}

export function findArchitecture(config: unknown): EncoderArchitecture | undefined {
  const name = OBJECT.holds(config) && config.model_type;
  return ALL.find(({ modelTypes }) => modelTypes.includes(name as string));
}

/** The architecture that the config.json at `path` calls `name`. */
export function architectureOf(name: string, path: string): EncoderArchitecture {
  return architectureAmong(ALL, name, 'folder', path);
}
