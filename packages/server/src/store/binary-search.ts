/** How many items at the start of a sorted list pass `test`. */
export function countWhile<Item>(list: readonly Item[], test: (item: Item) => boolean): number {
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (test(list[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
