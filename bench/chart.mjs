// Usage: node bench/chart.mjs
// Draws docs/search-speed.svg from the warm search table in docs/performance.md, so that the figures stand in one place.
import { readFileSync, writeFileSync } from "node:fs";

const SERIES = [
  { name: "linux-doc-6.1", column: 3, color: "#2563eb" },
  { name: "golang-1.19-src", column: 6, color: "#d97706" },
];
const [WIDTH, LEFT, TOP, ROW, BAR] = [720, 120, 44, 30, 11];

const page = readFileSync(new URL("../docs/performance.md", import.meta.url), "utf8");
const [table] = /(?:^\|.*\n)+/m.exec(page.split("## Warm search")[1]);
const rows = table
  .trim()
  .split("\n")
  .slice(2)
  .map((line) =>
    line
      .replace(/`|\*\*/g, "")
      .split(/ ?\| ?/)
      .slice(1),
  );
const ratios = rows.map((cells) => SERIES.map(({ column }) => Number.parseFloat(cells[column])));
const scale = (WIDTH - LEFT - 50) / Math.max(...ratios.flat());
const height = TOP + ROW * rows.length + 6;

const box = (x, y, width, tall, color) => `<rect x="${x}" y="${y}" width="${width}" height="${tall}" fill="${color}"/>`;
const label = (x, y, text, anchor = "start") => `<text x="${x}" y="${y}" text-anchor="${anchor}">${text}</text>`;
const shapes = [box(0, 0, WIDTH, height, "#fff"), label(LEFT, 24, "Times faster than ripgrep, warm")];
for (const [at, { name, color }] of SERIES.entries()) {
  shapes.push(box(400 + 130 * at, 14, BAR, BAR, color), label(416 + 130 * at, 24, name));
  for (const [row, pair] of ratios.entries()) {
    const [y, width] = [TOP + ROW * row + (BAR + 1) * at, Math.round(pair[at] * scale)];
    shapes.push(box(LEFT, y, width, BAR, color), label(LEFT + width + 4, y + 10, `${pair[at]}x`));
  }
}
shapes.push(...rows.map(([kind], row) => label(LEFT - 8, TOP + ROW * row + 16, kind, "end")));
writeFileSync(
  new URL("../docs/search-speed.svg", import.meta.url),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">
<title>Warm search beside ripgrep</title>
${shapes.join("\n")}
</svg>
`,
);
