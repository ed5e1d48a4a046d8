// Writes the API reference into docs/dist, from the TSDoc in each package's built declarations.

import { readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { listFiles } from '@tensorport/tooling';
import { Application, Converter } from 'typedoc';

const docs = dirname(import.meta.dirname);

/** Pairs the declarations of each of a package's entry points with the name that imports it. */
function entryPointsOf(manifest) {
  const { name, exports = {} } = JSON.parse(readFileSync(manifest, 'utf8'));
  return Object.entries(exports).flatMap(([subpath, target]) => {
    const types = target.types ?? target.import?.types;
    return types ? [[join(dirname(manifest), types), posix.join(name, subpath)]] : [];
  });
}

const manifests = await listFiles(dirname(docs), ['packages/*/package.json']);
const names = new Map(manifests.flatMap(entryPointsOf));

const typedoc = await Application.bootstrap({
  name: 'tensorport',
  entryPoints: [...names.keys()],
  tsconfig: join(docs, 'tsconfig.json'),
  readme: 'none',
  disableSources: true,
  excludeExternals: true,
  skipErrorChecking: true,
  // A signature may mention a type that has no public name.
  validation: { notExported: false },
  logLevel: 'Warn',
});

// TypeDoc names a module for its path.
typedoc.converter.on(Converter.EVENT_CREATE_DECLARATION, (context, reflection) => {
  if (!reflection.parent?.isProject()) return;
  const path = context.getSymbolFromReflection(reflection)?.valueDeclaration?.fileName;
  reflection.name = names.get(path) ?? reflection.name;
});

const project = await typedoc.convert();
if (project) {
  typedoc.validate(project);
  await typedoc.generateDocs(project, join(docs, 'dist'));
}
if (!project || typedoc.logger.hasErrors() || typedoc.logger.hasWarnings()) {
  console.error('The API reference has the problems above. The packages must be built first.');
  process.exitCode = 1;
} else {
  console.log(`Open ${join(docs, 'dist/index.html')}`);
}
