import type { Bytes } from "../../../../bytes.js";
import type { Deadline } from "../../../../deadline.js";
import { findAnchors } from "./anchors.js";

/** Lines counted from 0, with `end` left out. */
export interface LineRange {
  readonly start: number;
  readonly end: number;
}

/** Lines of the old file, and the lines of the new file that replace them. Either may be none. */
export type Change = readonly [old: LineRange, fresh: LineRange];

/** One file's lines as numbers, equal where the lines are, and a 1 for each that has no partner. */
interface Side {
  readonly ids: Int32Array;
  readonly changed: Uint8Array;
}

/**
 * Where several lists of changes are as good, it leans as GNU diff does. A change may slide `margin` lines into the
 * files' common start or end.
 */
export async function findChanges(
  old: readonly Bytes[],
  fresh: readonly Bytes[],
  margin: number,
  deadline: Deadline,
): Promise<Change[]> {
  const shorter = Math.min(old.length, fresh.length);
  let start = 0;
  while (start < shorter && old[start] === fresh[start]) start++;
  start = Math.max(start - margin, 0);
  let tail = 0;
  while (start + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  tail = Math.max(tail - margin, 0);

  const numbers = new Map<Bytes, number>();
  const numberOf = (line: Bytes) => numbers.get(line) ?? numbers.set(line, numbers.size).size - 1;
  const [left, right] = [old, fresh].map((lines): Side => {
    const ids = Int32Array.from(lines.slice(start, lines.length - tail), numberOf);
    return { ids, changed: new Uint8Array(ids.length).fill(1) };
  });
  await pairLines(left, right, deadline);
  slideRuns(left, right);
  slideRuns(right, left);

  const changes: Change[] = [];
  for (let x = 0, y = 0; x < left.ids.length || y < right.ids.length; x++, y++) {
    const [fromX, fromY] = [x, y];
    while (left.changed[x]) x++;
    while (right.changed[y]) y++;
    if (x > fromX || y > fromY)
      changes.push([
        { start: start + fromX, end: start + x },
        { start: start + fromY, end: start + y },
      ]);
  }
  return changes;
}

/** Myers' linear-space algorithm. */
async function pairLines(left: Side, right: Side, deadline: Deadline): Promise<void> {
  const [xs, ys] = [findAnchors(left.ids, right.ids), findAnchors(right.ids, left.ids)];
  const [a, b] = [xs.map((place) => left.ids[place]), ys.map((place) => right.ids[place])];
  const pair = (x: number, y: number) => {
    left.changed[xs[x]] = 0;
    right.changed[ys[y]] = 0;
  };
  const finder = new MiddleFinder(a, b);
  const pending: Box[] = [[0, 0, a.length, b.length]];
  for (let box = pending.pop(); box; box = pending.pop()) {
    let [x0, y0, x1, y1] = box;
    while (x0 < x1 && y0 < y1 && a[x0] === b[y0]) pair(x0++, y0++);
    while (x0 < x1 && y0 < y1 && a[x1 - 1] === b[y1 - 1]) pair(--x1, --y1);
    if (x0 === x1 || y0 === y1) continue;
    const [x, y] = await finder.find([x0, y0, x1, y1], deadline);
    pending.push([x0, y0, x, y], [x, y, x1, y1]);
  }
}

/** Further out than a search can overshoot, so it loses every comparison. */
const UNREACHED = 1 << 30;

type Box = [x0: number, y0: number, x1: number, y1: number];
type Point = [x: number, y: number];

/** Searches from both corners of a box, one edit at a time, until the two searches meet on a shortest path. */
class MiddleFinder {
  /** By diagonal x - y, plus `origin`: how far each search has come. */
  private readonly forward: Int32Array;
  private readonly backward: Int32Array;
  private readonly origin: number;

  constructor(
    private readonly a: Int32Array,
    private readonly b: Int32Array,
  ) {
    this.forward = new Int32Array(a.length + b.length + 3);
    this.backward = new Int32Array(this.forward.length);
    this.origin = b.length + 1;
  }

  async find(box: Box, deadline: Deadline): Promise<Point> {
    const [x0, y0, x1, y1] = box;
    const { forward, backward, origin } = this;
    forward.fill(-UNREACHED, origin + x0 - y1 - 1, origin + x1 - y0 + 2)[origin + x0 - y0] = x0;
    backward.fill(UNREACHED, origin + x0 - y1 - 1, origin + x1 - y0 + 2)[origin + x1 - y1] = x1;
    for (let edits = 1; ; edits++) {
      const middle = this.stepForward(box, edits) ?? this.stepBackward(box, edits);
      if (middle) return middle;
      if (edits % 64 === 0) await deadline.pause();
    }
  }

  private stepForward(box: Box, edits: number): Point | undefined {
    const [x0, y0, x1, y1] = box;
    const { a, b, forward, backward, origin } = this;
    const mayMeet = (x1 - y1 - x0 + y0) % 2 !== 0;
    const [lowest, highest] = diagonalsOf(box, x0 - y0, edits);
    for (let k = highest; k >= lowest; k -= 2) {
      let x = Math.max(forward[origin + k - 1] + 1, forward[origin + k + 1]);
      while (x < x1 && x - k < y1 && a[x] === b[x - k]) x++;
      forward[origin + k] = x;
      if (mayMeet && backward[origin + k] <= x) return [x, x - k];
    }
    return undefined;
  }

  private stepBackward(box: Box, edits: number): Point | undefined {
    const [x0, y0, x1, y1] = box;
    const { a, b, forward, backward, origin } = this;
    const mayMeet = (x1 - y1 - x0 + y0) % 2 === 0;
    const [lowest, highest] = diagonalsOf(box, x1 - y1, edits);
    for (let k = highest; k >= lowest; k -= 2) {
      let x = Math.min(backward[origin + k - 1], backward[origin + k + 1] - 1);
      while (x > x0 && x - k > y0 && a[x - 1] === b[x - k - 1]) x--;
      backward[origin + k] = x;
      if (mayMeet && x <= forward[origin + k]) return [x, x - k];
    }
    return undefined;
  }
}

/** The outermost diagonals in the box that lie an even number of steps short of `edits` from `centre`. */
function diagonalsOf([x0, y0, x1, y1]: Box, centre: number, edits: number): [number, number] {
  const reach = (room: number) => (edits <= room ? edits : room - ((edits - room) % 2));
  return [centre - reach(centre - (x0 - y1)), centre + reach(x1 - y0 - centre)];
}

/**
 * A run of changed lines can slide past a line that equals its own far end. Each joins the runs that it can reach, and
 * rests at the last place where it faces a change in the other file, or else as late as it can.
 */
function slideRuns({ ids, changed }: Side, other: Side): void {
  /** By the number of paired lines before it: whether the other file has a change there. */
  const faces: boolean[] = [false];
  for (const isChanged of other.changed) {
    if (isChanged) faces[faces.length - 1] = true;
    else faces.push(false);
  }
  for (let end = 0, paired = 0; end < ids.length; end++, paired++) {
    if (!changed[end]) continue;
    let start = end;
    while (changed[end]) end++;
    const slideUp = () => {
      changed[--start] = 1;
      changed[--end] = 0;
      paired--;
    };
    let rest = -1;
    for (let length = 0; length !== end - start; ) {
      length = end - start;
      while (start > 0 && ids[start - 1] === ids[end - 1]) {
        slideUp();
        while (changed[start - 1]) start--;
      }
      rest = faces[paired] ? end : -1;
      while (end < ids.length && ids[start] === ids[end]) {
        changed[start++] = 0;
        changed[end] = 1;
        while (changed[end]) end++;
        if (faces[++paired]) rest = end;
      }
    }
    while (rest >= 0 && end > rest) slideUp();
  }
}
