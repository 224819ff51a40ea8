export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

/** Three significant digits. */
export const round = (value) => (value >= 100 ? Math.round(value).toLocaleString("en") : value.toPrecision(3));

export function printTable(title, header, rows) {
  const cells = [header, ...rows].map((row) => row.map((cell) => (typeof cell === "number" ? round(cell) : cell)));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const line = (row) =>
    `| ${row.map((cell, column) => cell[column ? "padStart" : "padEnd"](widths[column])).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log(`\n${title}\n\n${[cells[0], rule, ...cells.slice(1)].map(line).join("\n")}`);
}
