import { playQuietly } from '../child-process.js';
import type { Checks } from '../subject.js';

export const workers: Checks = {
  async loadAgainAndAgain(subject) {
    playQuietly(subject, 'manyWorkers');
  },

  async mayBeTerminatedMidRun(subject) {
    playQuietly(subject, 'terminateWorkers');
  },
};
