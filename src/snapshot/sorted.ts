/** The first index in `[low, high)` at which `isPast` holds, or `high`. It must hold from there on. */
export function firstWhere(low: number, high: number, isPast: (index: number) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
