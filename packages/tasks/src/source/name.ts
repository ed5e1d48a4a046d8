// Tells a name on the hub from a path.

import { isRepositoryName } from '@tensorport/hub';

export interface HubName {
  readonly repo: string;
  readonly revision: string | undefined;
  readonly file: string | undefined;
}

const NAME = /^([^/@:]+\/[^/@:]+)(?:@([^:]*))?(?::(.*))?$/s;
const FILE = /\.(onnx|ort|tpm|tpx|gguf|safetensors|json|bin|pt|pth|pb|npy|vmfb|mlir|plan|engine)$/i;

/** Reads `owner/name[@revision][:file]`. What looks like a path or a file is no name. */
export function parseName(source: unknown): HubName | undefined {
  const [, repo, revision, file] = (typeof source === 'string' && NAME.exec(source)) || [];
  if (!isRepositoryName(repo)) return undefined;
  return repo === source && FILE.test(repo) ? undefined : { repo, revision, file };
}
