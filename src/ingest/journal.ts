import type { Published } from "../backend/backend.js";
import type { IndexSummary } from "./types.js";

/** Collects what one run has to tell the operator. */
export class Journal {
  readonly skipped: IndexSummary["skipped"][number][] = [];
  readonly restricted: IndexSummary["restricted"][number][] = [];
  private readonly warnings = new Set<string>();
  private readonly startedAt = performance.now();

  readonly skip = (path: string, reason: string): void => {
    this.skipped.push({ path, reason });
  };

  readonly warn = (message: string): void => {
    this.warnings.add(message);
  };

  summary(published: Published): IndexSummary {
    const { skipped, restricted } = this;
    const milliseconds = Math.round(performance.now() - this.startedAt);
    return { ...published, milliseconds, skipped, restricted, warnings: [...this.warnings] };
  }
}
