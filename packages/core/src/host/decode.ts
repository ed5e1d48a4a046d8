import { DTYPES, type DType } from '../dtypes.js';
import { elementCount } from '../shape.js';
import { allocateBytes, arrayOver } from './arrays.js';
import { checkHostTensor, type HostTensor } from './host-tensor.js';
import { MINIFLOATS } from './minifloat.js';
import { getPacked } from './packing.js';

/**
 * Decodes a tensor of any dtype into a new Float32Array. A complex element gives two values.
 * @public
 */
export function toFloat32(host: HostTensor): Float32Array {
  const { dtype, shape, bytes } = checkHostTensor(host, 'the tensor');
  const { kind, bits } = DTYPES[dtype];
  const length = elementCount(shape) * (kind === 'complex' ? 2 : 1);
  const result = arrayOver('float32', allocateBytes(4 * length));
  const entries = arrayOver(dtype, bytes);
  if (entries instanceof Float32Array || entries instanceof Float64Array) {
    result.set(entries);
    return result;
  }
  const decode = decoderOf(dtype);
  for (let index = 0; index < length; index++) {
    result[index] = decode(bits < 8 ? getPacked(bytes, bits, index) : Number(entries[index]));
  }
  return result;
}

function decoderOf(dtype: DType): (entry: number) => number {
  const { kind, bits } = DTYPES[dtype];
  if (kind === 'bool') return Math.sign;
  if (kind === 'signed' && bits < 8) return (entry) => (entry << (32 - bits)) >> (32 - bits);
  return MINIFLOATS[dtype]?.decode ?? Number;
}
