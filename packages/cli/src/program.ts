import { createRequire } from 'node:module';
import type { Writable } from 'node:stream';
import { Command, Option } from 'commander';
import { modelPath } from './arguments/model.js';
import {
  allowSavedOption,
  backendOption,
  decimal,
  inputOption,
  integerUpTo,
  precisionOption,
  repeated,
  seconds,
  setting,
  shapesOption,
  threadsOption,
} from './arguments/options.js';
import { servingOptions } from './arguments/serving.js';
import { parseShapes } from './arguments/shapes.js';
import type { Context, Report } from './command.js';
import { type BenchOptions, bench } from './commands/bench.js';
import { clearCache, showCache } from './commands/cache.js';
import { chat } from './commands/chat.js';
import { type CompileOptions, compile } from './commands/compile.js';
import { doctor } from './commands/doctor.js';
import type { GraphOptions } from './commands/inspect/graph.js';
import { inspect } from './commands/inspect/index.js';
import { run } from './commands/run.js';
import { serve } from './commands/serve.js';
import { EXIT_CODES_HELP } from './failure.js';

/** Does a command's work, and prints what it reports. */
type Perform = (work: (context: Context) => Promise<Report | undefined>) => Promise<void>;

/** The command line. It throws commander's errors, and prints only help and the version itself. */
export function createProgram(perform: Perform, output: Writable = process.stdout): Command {
  const program = new Command('tensorport')
    .description('Check backends, and inspect, run, chat with, serve, measure and compile models.')
    .version(createRequire(import.meta.url)('../package.json').version)
    .option('--json', 'print the result, or the error, as one line of JSON')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => output.write(text), outputError: () => {} })
    .addHelpText('after', EXIT_CODES_HELP)
    .exitOverride();
  for (const add of [
    addDoctor,
    addInspect,
    addRun,
    addChat,
    addServe,
    addBench,
    addCompile,
    addCache,
  ])
    add(program, perform);
  return program;
}

function addDoctor(program: Command, perform: Perform): void {
  program
    .command('doctor')
    .description("show each backend's runtime and devices, or why it is unusable")
    .argument('[backends...]', 'check only these, and fail if one is unusable')
    .action((names: string[]) => perform((context) => doctor(names, context)));
}

function addInspect(program: Command, perform: Perform): void {
  program
    .command('inspect')
    .description('describe a model, a weights file or a saved executable')
    .argument(
      '<file>',
      'ONNX, safetensors, GGUF, a name on the hub, or a saved model or executable, which is never run',
    )
    .option('--compile', 'also compile an ONNX model on each backend, to be sure')
    .addOption(shapesOption('compile for these sizes'))
    .action((path: string, options: GraphOptions) =>
      perform(async (context) => inspect(await modelPath(path, 'any', context), options, context)),
    );
}

function addRun(program: Command, perform: Perform): void {
  program
    .command('run')
    .description('run a model once')
    .argument('<model>', 'an ONNX file, a name on the hub, or a saved model (.tpm) that you trust')
    .addOption(allowSavedOption())
    .addOption(inputOption())
    .option(
      '-o, --output <[name=]file>',
      'write one output, or all, to .npy, .safetensors or .json (repeatable)',
      repeated(String),
    )
    .addOption(backendOption())
    .addOption(threadsOption())
    .addOption(precisionOption())
    .action((path: string, _, command: Command) =>
      perform(async (context) =>
        run(await modelPath(path, 'model', context), command.optsWithGlobals(), context),
      ),
    );
}

function addChat(program: Command, perform: Perform): void {
  program
    .command('chat')
    .description('talk with a language model, a line at a time')
    .argument(
      '<model>',
      'a name on the hub, a GGUF file, a folder of safetensors, or an ONNX decoder',
    )
    .option('--system <text>', 'the system prompt')
    .option('--temperature <number>', '0 takes the likeliest token', decimal)
    .option('--seed <integer>', 'makes the replies repeat', decimal)
    .option('--max-tokens <count>', 'the longest reply', integerUpTo(2 ** 31))
    .option('--context <count>', 'the most tokens of a conversation', integerUpTo(2 ** 31))
    .addOption(backendOption())
    .addOption(threadsOption())
    .action((path: string, _, command: Command) =>
      perform(async (context) =>
        chat(await modelPath(path, 'generator', context), command.optsWithGlobals(), context),
      ),
    );
}

function addServe(program: Command, perform: Perform): void {
  const command = program
    .command('serve')
    .description("serve models over HTTP, by OpenAI's API and the Open Inference Protocol")
    .argument('<models...>', 'files, folders, or names on the hub')
    .action((sources: string[]) =>
      perform((context) => serve(sources, command.optsWithGlobals(), context)),
    );
  for (const option of [...servingOptions(), backendOption(), threadsOption()])
    command.addOption(option);
}

function addBench(program: Command, perform: Perform): void {
  program
    .command('bench')
    .description('measure latency and throughput on each installed backend')
    .argument('<model>', 'an ONNX file, a name on the hub, or a saved model (.tpm) that you trust')
    .addOption(allowSavedOption())
    .addOption(inputOption())
    .addOption(shapesOption('sizes of the inputs that no file gives'))
    .option('-b, --backend <name>', 'measure only this backend (repeatable)', repeated(String))
    .option('--time <seconds>', 'how long to measure each backend', seconds, 3)
    .option('--warmup <seconds>', 'how long to run before measuring', seconds, 2)
    .option('--concurrency <count>', 'runs in flight at once', integerUpTo(1024), 1)
    .option('--profile', 'show the time of each kind of step, and write a trace for Perfetto')
    .addOption(
      new Option('--trace <file>', 'where --profile writes its trace')
        .default('trace.json')
        .implies({ profile: true }),
    )
    .addOption(threadsOption())
    .addOption(precisionOption())
    .action((path: string, options: BenchOptions) =>
      perform(async (context) => bench(await modelPath(path, 'model', context), options, context)),
    );
}

function addCompile(program: Command, perform: Perform): void {
  program
    .command('compile')
    .description('save a model as one file that runs with no compiler')
    .argument('<model>', 'an ONNX file, or a name on the hub')
    .requiredOption('-o, --output <file>', 'the file to write, such as model.tpm')
    .option(
      '-s, --shapes <shapes>',
      'where a backend compiles: one set of largest sizes, such as batch=8,sequence=128 (repeatable)',
      repeated(parseShapes),
    )
    .option('--exact', 'save for just these shapes, and no smaller ones')
    .option(
      '--target <key=value>',
      'another processor, such as cpu=x86-64-v3 on iree (repeatable)',
      setting,
    )
    .addOption(backendOption())
    .addOption(threadsOption())
    .addOption(precisionOption())
    .action((path: string, options: CompileOptions) =>
      perform(async (context) =>
        compile(await modelPath(path, 'model', context), options, context),
      ),
    );
}

function addCache(program: Command, perform: Perform): void {
  const cache = program.command('cache').description('show or clear the compile cache');
  cache
    .command('show', { isDefault: true })
    .description('show its folder and size')
    .action(() => perform(showCache));
  cache
    .command('clear')
    .description('remove its entries, and nothing else in its folder')
    .action(() => perform(clearCache));
}
