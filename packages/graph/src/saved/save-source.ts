import type { SaveRequest } from '../model/source.js';
import type { SourceFiles } from '../trace/front-end.js';
import { Body } from './body.js';
import { checkDestination } from './container.js';
import type { SavedSource } from './header.js';

/** Writes a model as its own files, for a backend that has nothing to compile. */
export async function saveSource(
  { path, signature, signal }: SaveRequest,
  { format, pieces, parts }: SourceFiles,
  { backend, precision }: { backend: string } & Pick<SavedSource, 'precision'>,
): Promise<void> {
  await checkDestination(path);
  const body = new Body();
  const source = {
    format,
    precision,
    ...body.addBytes(pieces),
    parts: parts.map(({ bytes, ...place }) => ({ ...place, ...body.addBytes([bytes]) })),
  };
  await body.write(
    path,
    { backend, signature: signature.describe(), variants: [], source },
    signal,
  );
}
