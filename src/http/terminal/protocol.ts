/* What the page and its routes say to each other. Text for the screen comes with no harmful control character. */

export interface CallerAnswer {
  /** Such as "Signed in · staff". */
  readonly label: string;
  readonly mount: string;
  readonly prompt: string;
}

export interface RunAnswer {
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode: number;
  readonly ms: number;
  readonly session: string;
  readonly cwd: string;
  readonly prompt: string;
}

/** The command needs another line, and nothing ran. */
export interface OpenAnswer {
  readonly open: true;
}

export interface CompleteAnswer {
  readonly completions: string[];
  /** The end of the line, which each completion starts with. */
  readonly typed: string;
}
