export interface McpOptions {
  /** Names the tools `afi.stat` and so on, as AFI does. The big model APIs refuse dots, so the default is `afi_stat`. */
  readonly dottedNames?: boolean;
  /** Longer output is cut, and longer pages are shortened. Default 30,000. */
  readonly maxOutputChars?: number;
}
