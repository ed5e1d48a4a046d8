import { stat } from 'node:fs/promises';
import { destinationOf } from '../arguments/destination.js';
import { resolveShapes, type StatedShapes } from '../arguments/shapes.js';
import { compiles, type ModelOptions, withModel } from '../backends.js';
import type { Context, Report } from '../command.js';
import { formatBytes } from '../terminal/text.js';
import { describeShapes } from './sections.js';

export interface CompileOptions extends ModelOptions {
  readonly output: string;
  readonly shapes?: readonly StatedShapes[];
  readonly exact?: boolean;
  readonly target?: Readonly<Record<string, string>>;
}

export async function compile(
  source: string,
  options: CompileOptions,
  context: Context,
): Promise<Report> {
  const { target } = options;
  const path = await destinationOf(options.output, source);
  return withModel(source, options, context, async (model) => {
    const { backend } = model.client;
    const hasCode = compiles(model.client);
    const stated = options.shapes ?? (hasCode ? [new Map()] : undefined);
    const asked = stated?.map((each) => resolveShapes(each, model.inputs));
    context.progress.show(`${hasCode ? 'Compiling' : 'Saving'} on ${backend}`);
    await model.save(path, { shapes: asked, exact: options.exact, target, signal: context.signal });
    const shapes = hasCode ? (asked ?? []) : [];
    const exact = hasCode && options.exact === true;
    const { size: byteLength } = await stat(path);
    return {
      json: { path, byteLength, backend, target, exact, shapes },
      lines: [
        `Wrote ${path} (${formatBytes(byteLength)}) for ${backend}`,
        ...describeShapes(shapes, exact),
      ],
    };
  });
}
