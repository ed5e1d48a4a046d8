/**
 * For a backend that runs its own programs on this package's memory and streams. Applications need
 * none of it.
 * @packageDocumentation
 */

export type { Gpu } from './gpu.js';
export { findLibrary, type LibrarySearch } from './library.js';
export { type OpenGpus, openGpus } from './open.js';
export type { Allocation, Stream } from './stream.js';
