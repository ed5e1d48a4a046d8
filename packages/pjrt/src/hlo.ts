// Reads what a signature needs from XLA's protobufs. The field numbers are those of hlo.proto,
// xla.proto and xla_data.proto. The bytes come whole from the plugin, so nothing checks for a cut.

import { TensorportError } from '@tensorport/core';
import { PbfReader } from 'pbf';

const MODULE_WITH_CONFIG = { module: 1 } as const;
const MODULE = { programShape: 4 } as const;
const PROGRAM_SHAPE = { parameters: 1, result: 2 } as const;
const SHAPE = { elementType: 2, dimensions: 3, members: 4, layout: 5, isDynamic: 6 } as const;
const LAYOUT = { minorToMajor: 1 } as const;

/** An array, a tuple or a token. */
export interface HloShape {
  /** A `PrimitiveType`. */
  elementType: number;
  readonly dimensions: number[];
  readonly isDynamic: boolean[];
  /** Empty if the shape has no layout. */
  readonly minorToMajor: number[];
  /** Those of a tuple. */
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
  return new PbfReader(program).readFields<ProgramShape>(readField, { parameters: [] });
}

function readModuleWithConfigField(field: number, shape: ProgramShape, reader: PbfReader): void {
  if (field === MODULE_WITH_CONFIG.module) reader.readMessage(readModuleField, shape);
}

function readModuleField(field: number, shape: ProgramShape, reader: PbfReader): void {
  if (field === MODULE.programShape) reader.readMessage(readProgramShapeField, shape);
}

function readProgramShapeField(field: number, shape: ProgramShape, reader: PbfReader): void {
  if (field === PROGRAM_SHAPE.parameters) shape.parameters.push(readShape(reader));
  else if (field === PROGRAM_SHAPE.result) shape.result = readShape(reader);
}

function readShape(reader: PbfReader): HloShape {
  const empty = { elementType: 0, dimensions: [], isDynamic: [], minorToMajor: [], members: [] };
  return reader.readMessage<HloShape>(readShapeField, empty);
}

function readShapeField(field: number, shape: HloShape, reader: PbfReader): void {
  if (field === SHAPE.elementType) shape.elementType = reader.readVarint();
  else if (field === SHAPE.dimensions) reader.readPackedVarint(shape.dimensions, true);
  else if (field === SHAPE.members) shape.members.push(readShape(reader));
  else if (field === SHAPE.layout) reader.readMessage(readLayoutField, shape);
  else if (field === SHAPE.isDynamic) reader.readPackedBoolean(shape.isDynamic);
}

function readLayoutField(field: number, shape: HloShape, reader: PbfReader): void {
  if (field === LAYOUT.minorToMajor) reader.readPackedVarint(shape.minorToMajor);
}
