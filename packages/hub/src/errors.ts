import { TensorportError } from '@tensorport/core';

/**
 * A file cannot be had from the hub or from its cache. The message gives the cause and the fix.
 * @public
 */
export class HubError extends TensorportError {}
