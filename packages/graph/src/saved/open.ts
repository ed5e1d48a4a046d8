import { type Client, TensorportError } from '@tensorport/core';
import { DriverClient, readEnvelope } from '@tensorport/core/backend';
import type { AnyModel, ModelOptions } from '../api.js';
import { defaultClient } from '../default-client.js';
import { quote, within } from '../errors.js';
import { LoadedModel } from '../model/model.js';
import { Signature } from '../model/signature.js';
import { CompiledSource, type Evict } from './compiled.js';
import { Container } from './container.js';
import type { SavedFile } from './file.js';
import type { SavedSource } from './header.js';

/** Any other name would let a file choose a module to import. */
const STARTED_BY_NAME = ['cpu', 'pjrt', 'iree'];

/** What opening a saved model needs of the format that it was saved from. */
interface Format {
  readonly evict: Evict;
  /** Opens a model that was saved as its own files. It throws if the file changes before it has read them. */
  openSource(container: Container, source: SavedSource, client: Client): Promise<AnyModel>;
}

/** Opens what `model.save` wrote. The model takes over `file`. */
export async function openSaved(
  file: SavedFile,
  { evict, openSource }: Format,
  options: ModelOptions = {},
): Promise<AnyModel> {
  const container = await Container.open(file, options.signal);
  const { header } = container;
  const signature = container.interpret(() => Signature.from(header.signature));
  signature.checkRanges(options.shapes);
  if (options.client && options.client.backend !== header.backend) {
    throw new TensorportError(
      'INCOMPATIBLE_ARTIFACT',
      `${file.name} was saved for the backend ${header.backend}, but the client is ${options.client.backend}.`,
      { fix: 'Name that backend or none, or save the model again on this one.' },
    );
  }
  if (!options.client && !STARTED_BY_NAME.includes(header.backend)) {
    const detail = `${file.name} was saved for the backend ${quote(header.backend)}.`;
    throw new TensorportError('INCOMPATIBLE_ARTIFACT', detail, {
      fix: 'Pass a client of that backend.',
    });
  }
  const [client] = await Promise.all([
    options.client ?? defaultClient(header.backend),
    Promise.resolve(header.source ?? file.keepWhole()).then(() => container.verify(options.signal)),
  ]);
  if (header.source) return openSource(container, header.source, client);
  await checkRunsOn(client, container, options.signal).catch((error: unknown) => {
    throw error instanceof TensorportError ? within(file.name, error) : error;
  });
  const source = container.interpret(() => new CompiledSource(container, client, evict));
  return new LoadedModel(client, signature, source, file, options);
}

/**
 * A model for another processor or runtime fails when a server starts, and not at its first request.
 * One client compiled all the programs, so the first speaks for the rest.
 */
async function checkRunsOn(
  client: Client,
  container: Container,
  signal: AbortSignal | undefined,
): Promise<void> {
  const program = container.header.variants.find((variant) => variant.program)?.program;
  if (!program || !(client instanceof DriverClient)) return;
  await readEnvelope(container.view(program.executable), signal, client);
}
