export const VERSION = "ripgrep 15.0.0 (compatible, from grepfs)\n";

export const HELP = `Usage: rg [OPTIONS] PATTERN [PATH]...
       rg [OPTIONS] --files [PATH]...
Search the current directory, or stdin if something is piped in. Hidden, ignored and binary files are skipped.

Patterns  -e PATTERN  -f FILE  -F fixed  -P Perl  -i ignore case  -S smart case  -w whole words  -x whole lines
          -v other lines  -U across lines  --multiline-dotall  --crlf  -m NUM at most
Files     -g GLOB (!GLOB leaves out)  --iglob GLOB  -t TYPE  -T TYPE  --type-list  --type-add NAME:GLOB
          --hidden  --no-ignore  -u -uu -uuu  -a binary as text  -d DEPTH  --max-filesize SIZE  --sort path|modified
Output    -l files that match  --files-without-match  -c count lines  --count-matches  -q nothing  --json  --stats
          -n line numbers  --column  -b byte offsets  -H with names  -I without  --heading  --vimgrep  -0
          -o only the matches  -r REPLACEMENT  -M COLUMNS  --max-columns-preview  --trim
Context   -A NUM after  -B NUM before  -C NUM both  --passthru  --context-separator TEXT

Exit code: 0 if something matched, 1 if nothing did, 2 after an error.
`;
