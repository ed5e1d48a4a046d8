// Reads what a signature needs from XLA's protobufs. The field numbers are those of hlo.proto,
// xla.proto and xla_data.proto.

import { messageOf, TensorportError } from '@tensorport/core/backend';
import { PbfReader } from 'pbf';
import { readNumbers, within } from './protobuf.js';

export const MODULE_WITH_CONFIG = { module: 1 } as const;
export const MODULE = { computations: 3, programShape: 4, schedule: 7 } as const;
const PROGRAM_SHAPE = { parameters: 1, result: 2 } as const;
export const SHAPE = {
  elementType: 2,
  dimensions: 3,
  members: 4,
  layout: 5,
  isDynamic: 6,
} as const;
const LAYOUT = { minorToMajor: 1 } as const;

/** An array, a tuple or a token. */
export interface HloShape {
  /** A `PrimitiveType`. */
  elementType: number;
  readonly dimensions: number[];
  /** 1 for each axis that is, and otherwise 0. */
  readonly isDynamic: number[];
  /** Empty if the shape has no layout. */
  readonly minorToMajor: number[];
  /** Those of a tuple that is in no other. */
  readonly members: HloShape[];
}

export interface ProgramShape {
  readonly parameters: HloShape[];
  result?: HloShape;
}

/** The types that a module's entry computation takes and gives. */
export function readProgramShape(format: string, program: Uint8Array): ProgramShape {
  if (format !== 'hlo' && format !== 'hlo_with_config') {
    throw new TensorportError(
      'UNSUPPORTED',
      `the plugin must describe an executable as HLO, but describes it as ${format}.`,
    );
  }
  const readField = format === 'hlo' ? readModuleField : readModuleWithConfigField;
  try {
    return new PbfReader(program).readFields<ProgramShape>(readField, { parameters: [] });
  } catch (cause) {
    const detail = `the plugin's description of an executable cannot be read: ${messageOf(cause)}.`;
    throw new TensorportError('UNSUPPORTED', detail, { cause });
  }
}

function readModuleWithConfigField(field: number, shape: ProgramShape, reader: PbfReader): void {
  if (field === MODULE_WITH_CONFIG.module) within(reader).readFields(readModuleField, shape);
}

function readModuleField(field: number, shape: ProgramShape, reader: PbfReader): void {
  if (field === MODULE.programShape) within(reader).readFields(readProgramShapeField, shape);
}

function readProgramShapeField(field: number, shape: ProgramShape, reader: PbfReader): void {
  if (field === PROGRAM_SHAPE.parameters) shape.parameters.push(readShape(reader, readOuterField));
  else if (field === PROGRAM_SHAPE.result) shape.result = readShape(reader, readOuterField);
}

function readShape(reader: PbfReader, readField: typeof readShapeField): HloShape {
  const empty = { elementType: 0, dimensions: [], isDynamic: [], minorToMajor: [], members: [] };
  return within(reader).readFields<HloShape>(readField, empty);
}

/** No tensor stands for a tuple in a tuple, so its members are never read, and nothing recurses. */
function readOuterField(field: number, shape: HloShape, reader: PbfReader): void {
  if (field === SHAPE.members) shape.members.push(readShape(reader, readShapeField));
  else readShapeField(field, shape, reader);
}

function readShapeField(field: number, shape: HloShape, reader: PbfReader): void {
  if (field === SHAPE.elementType) shape.elementType = reader.readVarint();
  else if (field === SHAPE.dimensions) readNumbers(reader, shape.dimensions);
  else if (field === SHAPE.layout) within(reader).readFields(readLayoutField, shape);
  else if (field === SHAPE.isDynamic) readNumbers(reader, shape.isDynamic);
}

function readLayoutField(field: number, shape: HloShape, reader: PbfReader): void {
  if (field === LAYOUT.minorToMajor) readNumbers(reader, shape.minorToMajor);
}
