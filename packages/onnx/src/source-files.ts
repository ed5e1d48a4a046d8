// A model's own bytes, which are what it is saved as on a client that compiles nothing.

import { type Client, TensorportError } from '@tensorport/core';
import { type Container, quote, type SavedSource } from '@tensorport/graph';
import type { SourceFiles } from '@tensorport/graph/trace';
import type { ExternalRange, OnnxFile } from '@tensorport/weights-mmap/onnx';
import { keep, type ModelFile } from './read/model.js';

/** A smaller tensor is kept a second time, with the graph around it. */
const LEAST_SHARED_BYTES = 4096;

/** A client that takes steps saves a model as its own files, so it keeps more than their tensors. */
export async function keepFor(
  client: Client,
  file: OnnxFile,
  contents: ModelFile,
): Promise<SourceFiles | undefined> {
  const pieces = client.formats.includes('steps') ? piecesOf(contents) : undefined;
  await keep(file, [...new Set([...contents.tensors, ...(pieces ?? [])])]);
  return pieces && filesOf(contents, pieces);
}

/** The main file in order: its large tensors, and all that lies between them. */
function piecesOf({ bytes: whole, tensors }: ModelFile): ModelFile['tensors'] {
  const large = tensors
    .filter(({ bytes }) => bytes.buffer === whole.buffer && bytes.length >= LEAST_SHARED_BYTES)
    .filter(({ external }) => !external)
    .sort((a, b) => a.bytes.byteOffset - b.bytes.byteOffset);
  let end = 0;
  const pieces = large.flatMap((tensor) => {
    const start = tensor.bytes.byteOffset - whole.byteOffset;
    const before = { bytes: whole.subarray(end, start) };
    end = start + tensor.bytes.length;
    return [before, tensor];
  });
  return [...pieces, { bytes: whole.subarray(end) }];
}

/** Call it once the tensors and the pieces have been kept. */
function filesOf({ tensors }: ModelFile, pieces: ModelFile['tensors']): SourceFiles {
  const parts = new Map<string, SourceFiles['parts'][number]>();
  for (const { external, bytes } of tensors) {
    if (!external) continue;
    const { location, byteOffset: offset } = external;
    parts.set(keyOf(location, offset, bytes.length), { location, offset, bytes });
  }
  return { format: 'onnx', pieces: pieces.map(({ bytes }) => bytes), parts: [...parts.values()] };
}

/** The ONNX model within a saved one. It never opens another file. */
export function embeddedIn(file: OnnxFile, container: Container, source: SavedSource): OnnxFile {
  if (source.format !== 'onnx') {
    const detail = `${file.name} holds a model in the format ${quote(source.format)}, and not ONNX.`;
    throw new TensorportError('INCOMPATIBLE_ARTIFACT', detail);
  }
  const parts = new Map(
    source.parts.map((part) => [keyOf(part.location, part.offset, part.byteLength), part]),
  );
  return {
    ...file,
    parse: (read) => file.parse(read, container.locate(source)),
    viewExternal: async (tensors) =>
      tensors.map(({ data, byteLength }) => {
        const { location, byteOffset } = data as ExternalRange;
        const part = parts.get(keyOf(location, byteOffset, byteLength));
        if (part) return container.view(part);
        throw container.disagreement();
      }),
  };
}

function keyOf(location: string, offset: number, byteLength: number): string {
  return `${offset} ${byteLength} ${location}`;
}
