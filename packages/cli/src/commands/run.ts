import type { AnyModel, ModelRunOptions } from '@tensorport/onnx';
import { type HostValue, readValue } from '@tensorport/onnx/tools';
import { type Feeds, readInputs } from '../arguments/inputs.js';
import { planOutputs, writeOutputs } from '../arguments/outputs.js';
import { type ModelOptions, withModel } from '../backends.js';
import type { Context, Report } from '../command.js';
import { encodeJson, preview } from '../formats/json-output.js';
import { table } from '../terminal/text.js';

const PREVIEW_VALUES = 8;

export interface RunOptions extends ModelOptions {
  readonly input?: readonly string[];
  readonly output?: readonly string[];
  readonly json?: boolean;
}

export function run(path: string, options: RunOptions, context: Context): Promise<Report> {
  const { signal, progress } = context;
  return withModel(path, options, context, async (model) => {
    const files = await planOutputs(options.output ?? [], model.outputs, path);
    const feeds = await readInputs(options.input ?? [], model.inputs);
    const wanted = files.length > 0 ? files.flatMap(({ names }) => names) : undefined;
    progress.show(`Running on ${model.client.backend}`);
    const outputs = await runToHost(model, feeds, { outputs: wanted, signal });
    await writeOutputs(files, outputs, signal);

    const rows = [...outputs].map(([name, value]) => [name, ...preview(value, PREVIEW_VALUES)]);
    const written = files.map(({ path, names }) => ({ path, outputs: names }));
    return {
      json: options.json && files.length === 0 ? encodeJson(outputs) : { written },
      lines: ['Outputs', ...table(rows), ...files.map((file) => `Wrote ${file.path}`)],
    };
  });
}

/** One run, from the host's memory to the host's memory. */
export async function runToHost(
  model: AnyModel,
  feeds: Feeds,
  options: ModelRunOptions,
): Promise<Map<string, HostValue>> {
  using outputs = await model.run(feeds, options);
  const read = new Map<string, HostValue>();
  for (const [name, value] of Object.entries(outputs)) {
    read.set(name, await readValue(value, { signal: options.signal }));
  }
  return read;
}
