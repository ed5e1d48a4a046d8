// For `node --import`. The library comes through the variable that `useTensorRtDouble` has set in
// the parent. With nobody to call `verify`, the first misuse ends the process.
import '@tensorport/cuda-double/register';

if (!process.env.TENSORPORT_TENSORRT) {
  throw new Error('TENSORPORT_TENSORRT is not set. Call useTensorRtDouble in the parent process.');
}
