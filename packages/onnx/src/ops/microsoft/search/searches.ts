import { chooseBeams, closeBeams, noSpeech, openBeams, scoreBeams, stackScores } from './beams.js';
import {
  chooseBest,
  chooseDrawn,
  closePaths,
  filterTail,
  lastScores,
  scorePaths,
  seedDraws,
} from './paths.js';
import { type Search, searching } from './search-loop.js';

const LENGTHS = ['source', 'maxLength', 'minLength'] as const;
const MASKS = ['repetitionPenalty', 'vocabularyMask', 'prefixMask', 'sourceMask'] as const;

const GREEDY: Search = {
  inputs: [...LENGTHS, ...MASKS],
  outputs: ['sequences'],
  defaultType: 0,
  open: [],
  choose: [scorePaths, chooseBest],
  close: [closePaths],
};

const BEAMS: Search = {
  inputs: [
    ...LENGTHS,
    ...(['beamCount', 'returnedCount', 'lengthPenalty'] as const),
    ...MASKS,
    ...(['decoderPrompt', 'processor'] as const),
  ],
  outputs: ['sequences', 'sequenceScores', 'stepScores'],
  defaultType: 0,
  open: [openBeams],
  choose: [scoreBeams, chooseBeams],
  close: [closeBeams],
  stack: stackScores,
};

export const GreedySearch = searching(GREEDY);

export const Sampling = searching({
  ...GREEDY,
  inputs: [...GREEDY.inputs, 'presenceMask', 'seed'],
  outputs: ['sequences', 'stepScores'],
  open: [seedDraws],
  choose: [scorePaths, filterTail, chooseDrawn],
  stack: lastScores,
});

export const BeamSearch = searching(BEAMS);

export const WhisperBeamSearch = searching({
  ...BEAMS,
  // The two with no wire serve the output cross_qk, which onnxruntime gives only on a GPU.
  inputs: [...BEAMS.inputs, undefined, undefined, 'temperature'],
  outputs: [...BEAMS.outputs, { refused: 'cross_qk' }, 'silence'],
  defaultType: 2,
  onFirst: noSpeech,
});
