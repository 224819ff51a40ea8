import type { Deadline } from "../../../deadline.js";

/** About a millisecond of work. */
const STEPS_PER_CHECK = 1 << 17;

/** Counts the engines' steps, and looks at the clock now and then. */
export class Meter {
  private deadline: Deadline | undefined = undefined;
  private credit = STEPS_PER_CHECK;

  spend(steps: number): void {
    this.credit -= steps;
    if (this.credit > 0) return;
    this.credit = STEPS_PER_CHECK;
    this.deadline?.check();
  }

  guard<Result>(deadline: Deadline, work: () => Result): Result {
    const outer = this.deadline;
    this.deadline = deadline;
    try {
      return work();
    } finally {
      this.deadline = outer;
    }
  }
}
