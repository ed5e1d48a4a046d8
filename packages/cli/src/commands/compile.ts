import { stat } from 'node:fs/promises';
import { destinationOf } from '../arguments/destination.js';
import { resolveShapes, type StatedShapes } from '../arguments/shapes.js';
import { type ModelOptions, withModel } from '../backends.js';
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
  const { exact = false, target, shapes: stated = [new Map()] } = options;
  const path = await destinationOf(options.output, source);
  return withModel(source, options, context, async (model) => {
    const { backend } = model.client;
    const shapes = stated.map((each) => resolveShapes(each, model.inputs));
    context.progress.show(`Compiling on ${backend}`);
    await model.save(path, { shapes, exact, target, signal: context.signal });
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
