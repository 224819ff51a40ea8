/** Runs of items that weigh at most `limit` together. An item that is heavier than that goes alone. */
export function batchesOf<Item>(items: readonly Item[], limit: number, weigh = (_: Item) => 1): Item[][] {
  const batches: Item[][] = [];
  let room = -1;
  for (const item of items) {
    const weight = weigh(item);
    if (weight > room) {
      batches.push([]);
      room = limit;
    }
    batches[batches.length - 1].push(item);
    room -= weight;
  }
  return batches;
}
