import { basename, dirname, join, posix } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { invalidArgument, locatePart, pathOf, signalOf } from '@tensorport/core/backend';
import { withSnapshot } from '@tensorport/hub';
import type { SourceOptions } from '../api.js';
import type { LocalModel } from '../local-model.js';
import { type Files, filesIn, statOf } from './files.js';
import { type HubName, parseName } from './name.js';
import { fetchSettings, settingsFolder } from './settings.js';
import { chooseWeights, fetchWeights, type Purpose, standsForFolder } from './weights.js';

/**
 * Finds a model's files, and downloads those that `purpose` needs. A path that exists is never taken
 * for a name on the hub.
 * @public
 */
export async function resolveModel(
  source: string | URL,
  purpose: Purpose,
  options?: SourceOptions,
): Promise<LocalModel> {
  const signal = signalOf(options);
  const { revision, file } = options ?? {};
  for (const [option, value] of Object.entries({ revision, file })) {
    if (value !== undefined && (typeof value !== 'string' || value === '')) {
      throw invalidArgument(option, 'a name', value);
    }
  }
  const path = pathOf(source, 'source', 'a path, a file: URL or a name on the hub');
  const stats = await statOf(path);
  if (stats?.isDirectory()) return inFolder(path, file, purpose);
  if (stats) {
    if (file !== undefined)
      throw invalidArgument('file', `left out, since ${path} is no folder`, file);
    return besideSettings(path, purpose);
  }
  const name = parseName(source);
  if (!name) throw missing(path, 'A model on the hub is named as owner/name.');
  return fromHub(withOptions(name, { revision, file }), purpose, signal);
}

async function inFolder(
  folder: string,
  named: string | undefined,
  purpose: Purpose,
): Promise<LocalModel> {
  const files = filesIn(folder);
  if (named !== undefined && !(await files.has(named))) throw missing(join(folder, named));
  const file =
    named ?? (await chooseWeights(files, purpose, folder).catch(unlessSafetensors(files, purpose)));
  const owner = join(folder, 'genai_config.json');
  if (!named && file.endsWith('.onnx') && (await statOf(owner))) {
    await locatePart({ location: file, role: 'decoder', folder, owner });
  }
  return modelOf(folder, await settingsOf(files, file, purpose), file, purpose);
}

/** A folder's own reader takes safetensors under any name, and says better what is wrong with them. */
function unlessSafetensors(files: Files, purpose: Purpose): (error: unknown) => Promise<string> {
  return async (error) => {
    const isUnchosen =
      error instanceof TensorportError && ['NOT_FOUND', 'UNSUPPORTED'].includes(error.code);
    const found = (await files.list()).find((path) => /^[^/]+\.(safetensors|bin)$/.test(path));
    if (isUnchosen && found && purpose !== 'model') return 'config.json';
    throw error;
  };
}

async function besideSettings(path: string, purpose: Purpose): Promise<LocalModel> {
  const [folder, file] = [dirname(path), basename(path)];
  const isAlone = purpose === 'model' || !/\.(onnx|ort|tpm)$/i.test(file);
  return modelOf(
    folder,
    isAlone ? '.' : await settingsFolder(filesIn(folder), ['.', '..'], purpose),
    file,
    purpose,
  );
}

function fromHub(name: HubName, purpose: Purpose, signal?: AbortSignal): Promise<LocalModel> {
  const work = async (files: Files): Promise<LocalModel> => {
    const file = name.file ?? (await chooseWeights(files, purpose, name.repo));
    const settings = await settingsOf(files, file, purpose);
    // The weights come last, so a cache that has them has their settings.
    const isAlone = purpose === 'model' || (purpose === 'generator' && /\.gguf$/i.test(file));
    if (!isAlone) await fetchSettings(files, settings, purpose);
    return modelOf(await fetchWeights(files, file), settings, file, purpose);
  };
  return withSnapshot(name.repo, work, { revision: name.revision, signal });
}

/** Beside the file, or else in a folder above it. */
async function settingsOf(files: Files, file: string, purpose: Purpose): Promise<string> {
  const parts = file.split('/').slice(0, -1);
  if (purpose === 'model' || parts.length === 0) return '.';
  if (standsForFolder(file)) return posix.dirname(file);
  const folders = parts.map((_, at) => parts.slice(0, parts.length - at).join('/'));
  return settingsFolder(files, [...folders, '.'], purpose);
}

function modelOf(root: string, settings: string, file: string, purpose: Purpose): LocalModel {
  const isFolder = purpose !== 'model' && standsForFolder(file);
  return { folder: join(root, settings), file: isFolder ? undefined : join(root, file) };
}

function withOptions(name: HubName, options: Omit<HubName, 'repo'>): HubName {
  const either = (option: 'revision' | 'file'): string | undefined => {
    const [named, given] = [name[option], options[option]];
    if (named === undefined || given === undefined || named === given) return named ?? given;
    throw invalidArgument(option, "left out, since the model's name has another", given);
  };
  return { repo: name.repo, revision: either('revision'), file: either('file') };
}

function missing(path: string, fix?: string): TensorportError {
  return new TensorportError('NOT_FOUND', `${path} does not exist.`, { fix });
}
