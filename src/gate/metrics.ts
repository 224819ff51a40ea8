import type { AuditEvent } from "./audit.js";

const BOUNDS_SECONDS = [0.001, 0.0025, 0.01, 0.05, 0.25, 1, 5, 30, Infinity];
const OWN_OUTCOMES = new Set(["unauthorized", "rate_limited", "aborted"]);
const ANSWERS = new Set(["ok", "not_found", "invalid_path", "invalid_input", "limit_exceeded", "unsupported"]);

/** Anyone may read these, so they hold no sizes, and a missing path counts like one that was found. */
export class Metrics {
  private readonly requests = new Map<string, number>();
  private readonly buckets = BOUNDS_SECONDS.map(() => 0);
  private seconds = 0;

  record({ door, operation, result, ms }: AuditEvent): void {
    const outcome = ANSWERS.has(result) ? "answered" : OWN_OUTCOMES.has(result) ? result : "failed";
    const labels = `door="${door}",operation="${operation}",outcome="${outcome}"`;
    this.requests.set(labels, (this.requests.get(labels) ?? 0) + 1);
    this.seconds += ms / 1000;
    for (const [at, bound] of BOUNDS_SECONDS.entries()) if (ms / 1000 <= bound) this.buckets[at]++;
  }

  /** In Prometheus's text format. */
  print(gauges: Readonly<Record<string, number>>): string {
    const bucket = (bound: number, at: number) =>
      `grepfs_request_seconds_bucket{le="${bound === Infinity ? "+Inf" : bound}"} ${this.buckets[at]}`;
    return [
      "# TYPE grepfs_requests_total counter",
      ...[...this.requests].map(([labels, count]) => `grepfs_requests_total{${labels}} ${count}`),
      "# TYPE grepfs_request_seconds histogram",
      ...BOUNDS_SECONDS.map(bucket),
      `grepfs_request_seconds_sum ${this.seconds}`,
      `grepfs_request_seconds_count ${this.buckets.at(-1)}`,
      ...Object.entries(gauges).map(([name, value]) => `# TYPE grepfs_${name} gauge\ngrepfs_${name} ${value}`),
      "",
    ].join("\n");
  }
}
