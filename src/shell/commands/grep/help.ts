export const USAGE = "Usage: grep [OPTION]... PATTERNS [FILE]...\n";

export const VERSION = "grep (grepfs), compatible with GNU grep 3.8\n";

export const HELP = `${USAGE}Print the lines that match. With no FILE, read stdin, or the current directory under -r.

Patterns  -G basic (default)  -E extended  -F fixed  -P Perl  -e PATTERN  -f FILE
          -i ignore case  -w whole words  -x whole lines  -v other lines  -z NUL ends a line
Files     -r -R recurse  --include=GLOB  --exclude=GLOB  --exclude-dir=GLOB  --exclude-from=FILE
          -d read|recurse|skip  -D read|skip  -a binary as text  -I skip binary  -s no file errors
Output    -l files that match  -L files that do not  -c counts  -q nothing  -o only the matches
          -n line numbers  -b byte offsets  -H with names  -h without  --label=NAME  -m NUM at most
          -T align  -Z NUL after names  --color=always
Context   -A NUM after  -B NUM before  -C NUM both  --group-separator=TEXT  --no-group-separator

Exit code: 0 if a line was selected, 1 if none was, 2 after an error.
`;
