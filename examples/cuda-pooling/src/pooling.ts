import type { CudaProgram } from '@tensorport/cuda';

const THREADS = 128;

/** One block makes one text's vector. Neighbouring threads read neighbouring columns. */
const SOURCE = `
  extern "C" __global__ void pool(const float* states, const long long* mask, float* vectors,
                                  int tokens, int width) {
    __shared__ float squares[${THREADS}];
    states += (long long)blockIdx.x * tokens * width;
    mask += (long long)blockIdx.x * tokens;
    vectors += (long long)blockIdx.x * width;

    // A sum points the same way as its mean, so normalizing spares the division by the count.
    squares[threadIdx.x] = 0;
    for (int column = threadIdx.x; column < width; column += blockDim.x) {
      float sum = 0;
      for (int token = 0; token < tokens; ++token) {
        if (mask[token]) sum += states[(long long)token * width + column];
      }
      vectors[column] = sum;
      squares[threadIdx.x] += sum * sum;
    }

    for (int half = blockDim.x / 2; half > 0; half /= 2) {
      __syncthreads();
      if (threadIdx.x < half) squares[threadIdx.x] += squares[threadIdx.x + half];
    }
    __syncthreads();

    const float length = sqrtf(squares[0]);
    for (int column = threadIdx.x; column < width && length > 0; column += blockDim.x) {
      vectors[column] /= length;
    }
  }`;

/** The mean of each text's unmasked token states, scaled to length 1. No tokens give zeros. */
export const POOLING: CudaProgram = {
  format: 'cuda',
  source: SOURCE,
  inputs: [
    { name: 'states', dtype: 'float32', shape: ['texts', 'tokens', 'width'] },
    { name: 'mask', dtype: 'int64', shape: ['texts', 'tokens'] },
  ],
  outputs: [{ name: 'vectors', dtype: 'float32', shape: ['texts', 'width'] }],
  scalars: [
    { dtype: 'int32', value: 'tokens' },
    { dtype: 'int32', value: 'width' },
  ],
  grid: 'texts',
  block: THREADS,
};
