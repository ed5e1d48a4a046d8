import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join, posix, relative } from 'node:path';
import { Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { ToolingError } from './errors.js';
import { listFiles } from './list-files.js';

/** A value in a manifest's `exports`: a path, or paths by subpath or by condition. */
type ExportTarget = string | null | { readonly [key: string]: ExportTarget };

interface EntryPoint {
  /** The report's file name, such as `core.api.md` or `core-backend.api.md`. */
  readonly report: string;
  readonly declarations: string;
}

/**
 * Writes a report into `packages/<name>/api` for each entry point in that package's `exports`. With
 * `check`, throws instead if a report would change. The packages must be built.
 */
export async function reportApis(root: string, { check }: { check: boolean }): Promise<void> {
  const failures: string[] = [];
  for (const manifest of await listFiles(root, ['packages/*/package.json'])) {
    const directory = dirname(manifest);
    const entryPoints = await readEntryPoints(manifest);
    for (const entryPoint of entryPoints) {
      if (!(await extract(directory, entryPoint, check))) {
        failures.push(join(directory, 'api', entryPoint.report));
      }
    }
    for (const orphan of await listOrphanedReports(directory, entryPoints)) {
      if (check) {
        failures.push(orphan);
      } else {
        await rm(orphan);
      }
    }
  }
  if (failures.length > 0) {
    const names = failures.map((path) => relative(root, path)).join(', ');
    throw new ToolingError(
      check
        ? `These reports do not match the API: ${names}. Run \`pnpm api\` and review the change.`
        : `API Extractor found errors for ${names}. Its messages are above.`,
    );
  }
}

async function readEntryPoints(manifest: string): Promise<EntryPoint[]> {
  const { name, exports = {} }: { name: string; exports?: string | Record<string, ExportTarget> } =
    JSON.parse(await readFile(manifest, 'utf8'));
  const hasSubpaths = typeof exports === 'object' && Object.keys(exports)[0]?.startsWith('.');
  return Object.entries(hasSubpaths ? exports : { '.': exports }).flatMap(([subpath, target]) => {
    const declarations = findDeclarations(target);
    const stem = posix.join(posix.basename(name), subpath).replaceAll('/', '-');
    return declarations ? [{ report: `${stem}.api.md`, declarations }] : [];
  });
}

/** Returns nothing for an export that is not a module, such as `./package.json`. */
function findDeclarations(target: ExportTarget | undefined): string | undefined {
  if (typeof target === 'string') {
    const declarations = target.replace(/\.js$/, '.d.ts');
    return declarations.endsWith('.d.ts') ? declarations : undefined;
  }
  return target ? findDeclarations(target.types ?? target.import ?? target.default) : undefined;
}

async function extract(directory: string, entry: EntryPoint, check: boolean): Promise<boolean> {
  const declarations = join(directory, entry.declarations);
  if (!existsSync(declarations)) {
    throw new ToolingError(`${declarations} does not exist. Run \`pnpm build\`.`);
  }
  const reportFolder = join(directory, 'api');
  await mkdir(reportFolder, { recursive: true });
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(directory, 'package.json'),
    configObject: {
      projectFolder: directory,
      mainEntryPointFilePath: declarations,
      compiler: { tsconfigFilePath: join(directory, 'tsconfig.json') },
      newlineKind: 'lf',
      apiReport: {
        enabled: true,
        reportFolder,
        reportFileName: entry.report,
        reportTempFolder: join(directory, 'node_modules', '.cache', 'api'),
        // A type that an export mentions is part of the API, whether or not it has a public name.
        includeForgottenExports: true,
      },
      // The reports track signatures. Release tags are not used, and links cross entry points.
      messages: { extractorMessageReporting: { default: { logLevel: ExtractorLogLevel.None } } },
    },
  });
  return Extractor.invoke(config, {
    localBuild: !check,
    printApiReportDiff: check,
    messageCallback: (message) => {
      // Its advice on a changed report is to copy a file, where ours is to run `pnpm api`.
      message.handled = ['console-preamble', 'console-api-report-not-copied'].includes(
        message.messageId,
      );
    },
  }).succeeded;
}

async function listOrphanedReports(
  directory: string,
  entryPoints: readonly EntryPoint[],
): Promise<string[]> {
  const folder = join(directory, 'api');
  const names = existsSync(folder) ? await readdir(folder) : [];
  return names
    .filter((name) => name.endsWith('.api.md'))
    .filter((name) => !entryPoints.some(({ report }) => report === name))
    .map((name) => join(folder, name));
}
