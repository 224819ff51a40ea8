/** The figures of --stats and --json, for one file or all. They tell what ripgrep would read, not what the index did. */
export class Stats {
  searches = 0;
  searchesWithMatch = 0;
  bytesSearched = 0;
  bytesPrinted = 0;
  matchedLines = 0;
  matches = 0;

  add(other: Stats): void {
    this.searches += other.searches;
    this.searchesWithMatch += other.searchesWithMatch;
    this.bytesSearched += other.bytesSearched;
    this.bytesPrinted += other.bytesPrinted;
    this.matchedLines += other.matchedLines;
    this.matches += other.matches;
  }

  /** Times are always zero, here and in JSON: real ones would depend on files that the caller cannot see. */
  toText(): string {
    return `
${this.matches} matches
${this.matchedLines} matched lines
${this.searchesWithMatch} files contained matches
${this.searches} files searched
${this.bytesPrinted} bytes printed
${this.bytesSearched} bytes searched
0.000000 seconds spent searching
0.000000 seconds total
`;
  }
}
