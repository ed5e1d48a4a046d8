/** Where a model's files are on this machine. */
export interface LocalModel {
  /** It has the settings and the tokenizer, if the model has any. */
  readonly folder: string;
  /** The path of its ONNX file, its GGUF or its saved model. Without one, its weights are the folder's safetensors. */
  readonly file: string | undefined;
}
