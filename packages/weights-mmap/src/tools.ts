/**
 * What the `tensorport` command builds on. Applications need none of it.
 * @packageDocumentation
 */

export { safetensorsTypeOf } from './formats/safetensors.js';
