import type { MappedFile } from '../mapped-file.js';
import { badFile } from './contents.js';

const CONVERT_PICKLE =
  'Convert it in Python: safetensors.torch.save_file(torch.load(path, weights_only=True), "model.safetensors").';

function startOf({ mapping: { head } }: MappedFile, length: number): string {
  return Buffer.from(head.buffer, head.byteOffset, Math.min(head.length, length)).toString(
    'latin1',
  );
}

/** Throws if the file is one of the things that a failed download leaves in place of the data. */
export function checkDownload(file: MappedFile): void {
  const start = startOf(file, 256).replace(/^\xef\xbb\xbf/, '');
  if (start.startsWith('version https://git-lfs')) {
    const problem = `is a Git LFS pointer (${file.byteLength} bytes), not the data`;
    throw badFile(file, problem, 'Run `git lfs pull`.');
  }
  if (/^\s*<(!doctype|html|head|body|\?xml)/i.test(start)) {
    const fix = 'Check the address that it was downloaded from.';
    throw badFile(file, 'is a web page (HTML), not the data', fix);
  }
}

/** A file's format by its first bytes. ONNX has no signature, so it stands for anything else. */
export function detectFormat(file: MappedFile): 'safetensors' | 'index' | 'gguf' | 'onnx' {
  if (file.byteLength === 0) throw badFile(file, 'is empty', 'Download it again.');
  checkDownload(file);
  const start = startOf(file, 256);
  if (start.startsWith('GGUF')) return 'gguf';
  if (start.startsWith('\x1f\x8b\x08') && start[8] !== '{') {
    throw badFile(file, 'is compressed with gzip', 'Unpack it.');
  }
  // A header's length can look like any of the signatures below, so this comes first.
  if (start.slice(4, 8) === '\0\0\0\0' && start.slice(0, 4) !== '\0\0\0\0') return 'safetensors';
  if (/^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*\{/.test(start.replaceAll('\0', ''))) return 'index';
  if (hasHugeHeader(start)) return 'safetensors';
  if (isPickle(start) || (start.startsWith('PK\x03\x04') && start.includes('.pkl'))) {
    throw badFile(
      file,
      'is a PyTorch pickle, which can run code and is never read',
      CONVERT_PICKLE,
    );
  }
  if (start.startsWith('PK\x03\x04')) throw badFile(file, 'is a ZIP archive', 'Unpack it.');
  return 'onnx';
}

/** Text, and ONNX with its first tag of 8, may also have a brace as their ninth byte. */
function hasHugeHeader(start: string): boolean {
  return start[8] === '{' && start[0] !== '\x08' && !/^[\s!-~]{8}/.test(start);
}

/** A pickle opens with the number of its protocol. */
function isPickle(start: string): boolean {
  return start[0] === '\x80' && start.charCodeAt(1) >= 2 && start.charCodeAt(1) <= 5;
}
