// Node requires this first in each process and worker of a sanitized run.

const { TENSORPORT_SANITIZER: sanitizer, TENSORPORT_SANITIZED_NODE: launcher } = process.env;

// Only Node gets the sanitizer, through the launcher. A compiler that a test starts does not.
delete process.env.LD_PRELOAD;
if (launcher) process.execPath = launcher;

const { dlopen } = process;
const PREBUILD = /\/prebuilds\/[^/]+\/(?=[^/]+\.node$)/;

process.dlopen = (module, path, ...flags) => {
  const isOurs = !path.includes('/node_modules/');
  const sanitized = path.replace(PREBUILD, `/build/${sanitizer}/Release/`);
  dlopen(module, isOurs ? sanitized : path, ...flags);
};
