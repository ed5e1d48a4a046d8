// What the benchmarks use, to time the same loop on two runtimes.

export { readAudio } from './audio.js';
export { decode, type Network } from './decode.js';
export { logMel } from './features.js';
export { fetchWhisper } from './model-files.js';
