// What a saved executable holds inside core's envelope: a version and the length of a JSON recipe,
// each as four little-endian bytes, then the recipe, then the `.vmfb`.

import { TensorportError } from '@tensorport/core';
import {
  allocateBytes,
  checkDType,
  checkShape,
  inSlices,
  isSize,
  messageOf,
  SLICE_BYTES,
  type Steps,
  type TensorType,
} from '@tensorport/core/backend';
import { type ParameterPaths, resolveParameters } from './parameters.js';
import { isTie, type Tie } from './sizes/ties.js';

const VERSION = 1;
const AT = { recipeLength: 4, recipe: 8 } as const;

/** How a module becomes an executable. */
export interface Recipe {
  readonly entryPoint: string;
  /** The constants that it reads as parameters. */
  readonly constants: readonly TensorType[];
  readonly parameters: ParameterPaths;
  readonly features: readonly string[];
  readonly writesInputs: boolean;
  /** Absent if nobody has looked for them, and empty if the module checks its own sizes. */
  readonly ties?: readonly Tie[] | undefined;
  /** The least that a run allocates, its outputs included. Absent if the compiler was not asked. */
  readonly runBytes?: number | undefined;
}

export function* writePayload(recipe: Recipe, vmfb: Uint8Array): Steps<Uint8Array> {
  const json = Buffer.from(JSON.stringify(recipe));
  const vmfbAt = AT.recipe + json.length;
  const payload = Buffer.from(allocateBytes(vmfbAt + vmfb.length).buffer);
  payload.writeUInt32LE(VERSION);
  payload.writeUInt32LE(json.length, AT.recipeLength);
  payload.set(json, AT.recipe);
  yield* inSlices(vmfb.length, SLICE_BYTES, (start, end) =>
    payload.set(vmfb.subarray(start, end), vmfbAt + start),
  );
  return payload;
}

export function readPayload(payload: Uint8Array): { recipe: Recipe; vmfb: Uint8Array } {
  const bytes = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  const version = bytes.length < AT.recipe ? 'none' : bytes.readUInt32LE();
  if (version !== VERSION) {
    throw incompatible(`has IREE payload version ${version}, but this release reads ${VERSION}`);
  }
  const vmfbAt = AT.recipe + bytes.readUInt32LE(AT.recipeLength);
  try {
    return {
      recipe: recipeOf(JSON.parse(bytes.toString('utf8', AT.recipe, vmfbAt))),
      vmfb: payload.subarray(vmfbAt),
    };
  } catch (cause) {
    throw incompatible(`has an IREE payload that cannot be read: ${messageOf(cause)}`);
  }
}

/** Throws unless what was read has a recipe's form. */
function recipeOf(recipe: Recipe): Recipe {
  const { entryPoint, constants, parameters, features, writesInputs, ties } = recipe;
  const isText = [entryPoint, ...features].every((text) => typeof text === 'string');
  const hasForm = isText && Array.isArray(features) && (ties?.every(isTie) ?? true);
  if (!hasForm || typeof writesInputs !== 'boolean') {
    throw new Error('its recipe has another form');
  }
  return {
    entryPoint,
    constants: constants.map(({ dtype, shape }) => ({
      dtype: checkDType(dtype, 'a constant'),
      shape: checkShape(shape, 'a constant'),
    })),
    parameters: resolveParameters(parameters),
    features,
    writesInputs,
    ...(ties && { ties }),
    ...(isSize(recipe.runBytes) && { runBytes: recipe.runBytes }),
  };
}

function incompatible(problem: string): TensorportError {
  return new TensorportError('INCOMPATIBLE_ARTIFACT', `the saved executable ${problem}.`, {
    fix: 'Compile the program again.',
  });
}
