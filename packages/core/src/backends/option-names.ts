import { quote, TensorportError } from '../errors.js';

/**
 * Throws if `options` sets one that `owner`, such as `a PJRT client`, does not take.
 * @public
 */
export function checkOptionNames(
  options: object,
  names: readonly string[],
  owner: string,
  fix?: string,
): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || names.includes(name)) continue;
    const detail = `${quote(name)} is not an option of ${owner}, which takes ${names.join(', ')}.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, { fix });
  }
}
