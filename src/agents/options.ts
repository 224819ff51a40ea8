export interface ToolOptions {
  /** Longer output is cut at a line end, with a note on how to get the rest. Default about 30,000. */
  readonly maxOutputChars?: number;
}

export interface AdapterOptions extends ToolOptions {
  /** Stops the running script, and refuses later ones. */
  readonly signal?: AbortSignal;
}
