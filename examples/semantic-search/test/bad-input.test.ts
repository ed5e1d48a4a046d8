import { expect, test } from 'vitest';
import { demo, sandbox, write } from './sandbox.js';

write('blank.txt', ' \r\n\t\n');
write('image.png', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'));
write('no-tokenizer/model.onnx', '');
write('no-model/tokenizer.json', '{}');
write('html/tokenizer.json', '<html>\n<body>');
write('html/onnx/model.onnx', '');

test.for([
  [['cats', 'absent.txt'], /absent\.txt does not exist/],
  [['cats', 'html'], /html is a folder/],
  [['cats', 'blank.txt'], /blank\.txt has no text/],
  [['cats', 'image.png'], /image\.png is binary/],
  [[' '], /words to search for/],
  [['--top', '0'], /whole number/],
  [['--model', 'blank.txt'], /"blank\.txt" is not a folder/],
  [['--model', 'no-tokenizer'], /no-tokenizer has no tokenizer\.json/],
  [['--model', 'no-model'], /no-model has no onnx\/model\.onnx or model\.onnx/],
  [['--model', 'html'], /tokenizer\.json does not describe a tokenizer/],
])('%j gets one message', ([args, message]) => {
  const { status, stdout, stderr } = demo(args);
  expect(stderr).toMatch(/^error: .*\n(Example: .*\n)?$/);
  expect(stderr).toMatch(message);
  expect([status, stdout]).toEqual([1, '']);
});

test('a download that cannot start gets one message', () => {
  const { status, stderr } = demo([], { TENSORPORT_MODEL_CACHE: sandbox, HF_ENDPOINT: 'no URL' });
  expect(stderr).toMatch(/^error: Cannot download .*HF_ENDPOINT.*\n$/);
  expect(status).toBe(1);
});
