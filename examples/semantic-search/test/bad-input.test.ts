import { expect, test } from 'vitest';
import { demo, sandbox, write } from './sandbox.js';

write('blank.txt', ' \r\n\t\n');
write('image.png', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'));
write('no-model/tokenizer.json', '{}');

test.for([
  [['cats', 'absent.txt'], /absent\.txt does not exist/],
  [['cats', 'no-model'], /no-model is a folder/],
  [['cats', 'blank.txt'], /blank\.txt has no text/],
  [['cats', 'image.png'], /image\.png is binary/],
  [[' '], /words to search for/],
  [['--top', '0'], /whole number/],
  [['--model', 'blank.txt'], /BAD_FILE: .*blank\.txt is not ONNX/],
  [['--model', 'no-model'], /NOT_FOUND: .*no-model has no .*ONNX/],
])('%j gets one message', ([args, message]) => {
  const { status, stdout, stderr } = demo(args);
  expect(stderr).toMatch(/^error: .*\n(Example: .*\n)?$/);
  expect(stderr).toMatch(message);
  expect([status, stdout]).toEqual([1, '']);
});

test('a download that cannot start gets one message', () => {
  const { status, stderr } = demo([], { HF_HUB_CACHE: sandbox, HF_ENDPOINT: 'no URL' });
  expect(stderr).toMatch(/^error: INVALID_ARGUMENT: cannot download .*HF_ENDPOINT.*\n$/);
  expect(status).toBe(1);
});
