import { expect } from 'vitest';
import { play } from '../child-process.js';
import type { Checks } from '../subject.js';

const QUIET = { status: 7, output: '' };
const THROWN = { status: 1, output: expect.stringContaining('thrown by the app') };

export const exit: Checks = {
  async idleClientLetsTheProcessEnd(subject) {
    expect(play(subject, 'endWithObjects')).toMatchObject(QUIET);
  },

  async workKeepsTheProcessAlive(subject) {
    expect(play(subject, 'endWithWork')).toEqual({ ...QUIET, report: 'finished' });
  },

  async processExitWithLiveObjects(subject) {
    expect(play(subject, 'exitWithObjects')).toMatchObject(QUIET);
  },

  async processExitWithWorkInFlight(subject) {
    expect(play(subject, 'exitWithWork')).toMatchObject(QUIET);
  },

  async uncaughtErrorWithLiveObjects(subject) {
    expect(play(subject, 'throwWithObjects')).toMatchObject(THROWN);
  },

  async uncaughtErrorWithWorkInFlight(subject) {
    expect(play(subject, 'throwWithWork')).toMatchObject(THROWN);
  },

  async sigtermWithWorkInFlight(subject) {
    expect(play(subject, 'terminateWithWork')).toMatchObject({ status: 'SIGTERM', output: '' });
    expect(play(subject, 'exitOnTerminateWithWork')).toMatchObject(QUIET);
  },

  async processExitWithWorkInAWorker(subject) {
    expect(play(subject, 'exitWithBusyWorker')).toMatchObject(QUIET);
  },
};
