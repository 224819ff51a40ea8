// What one caller can do to hold up a server, and the files that it needs for it.

const exec = (command) => ["/exec", { command }];
const search = (regex) => ["/afi/search", { query: { regex }, path: "/", limit: 1000, context: 10 }];

export function hogFiles() {
  return [
    ["hog/big.txt", Buffer.alloc(100e6, "a line of text in a very large file, é\n")],
    ["hog/line.txt", Buffer.alloc(15e6, 'ab "c" ')],
    ["hog/evil.txt", `${"a".repeat(60)}!\n`],
  ];
}

/** By name: the route, and the body of a POST. */
export const HOGS = {
  "endless loop": exec("while :; do :; done"),
  "backtracking regex": exec("grep -P '^(a+)+\\1$' hog/evil.txt"),
  "heavy awk": exec("awk 'BEGIN { for (;;) n += sqrt(n + 1) }'"),
  "endless sed": exec("sed ':a;ba' hog/evil.txt"),
  "output flood": exec("yes"),
  "16 MB of output": exec("head -c 16000000 hog/big.txt"),
  "16 MB of escapes": exec("head -c 16000000 hog/big.txt | tr a-z '\\1'"),
  "slow to compile": exec("grep -rE '((\\w|é){1000}){200}x|ab' ."),
  "slow to parse": exec(`rg -ic '${"[\\pL--\\p{Lu}][^\\pL\\pN]".repeat(160)}' hog/evil.txt`),
  "slow to compile, in sed": exec("sed -E 's/((\\w|é){1000}){200}x|aa/b/' hog/evil.txt"),
  "slow to compile, in find": exec("find . -regextype posix-extended -regex '((\\w|é){1000}){200}x|.*b'"),
  "many states": exec("grep -rcE '[a-q][^u-z]{23}[0-9]{3}.{9}$' ."),
  "brace expansion": exec("echo {1..99}{1..99}{1..99}{1..99}"),
  "glob expansion": exec("ls -d */../*/../*/../*/../*/../*/../*/../*/../*/../*/../*/../*/*"),
  "many globs": exec(`wc -c ${"*/*/* */* ".repeat(300)}`),
  "rg globs": exec(`rg --files ${"-g '{a,b}{c,d}{e,f}{g,h}{i,j}{k,l}{m,n}{o,p}{q,r}{s,t}*' ".repeat(60)}`),
  "cat of 100 MB": exec("cat hog/big.txt"),
  "many copies": exec(`tail -n +1 ${"hog/big.txt ".repeat(100)}`),
  "wc of 100 MB": exec("wc hog/big.txt"),
  "one long line": exec("grep -oE '[a-c]+' hog/line.txt | tail -1"),
  "sed on a long line": exec("sed 's/a/x/g' hog/line.txt | wc -c"),
  "grep for everything": exec("grep -rn -C3 e ."),
  "ranked search": exec("search 'a line of the text'"),
  "find -exec": exec("find . -type f -exec grep -c the {} ';'"),
  "tree, ls -lR": exec("tree -sD --du | ls -lRt . . . . . . . ."),
  "wide fields": exec("find . -printf '%65000p%65000p' | tail -c 1"),
  "diff of a large file": exec("diff hog/big.txt hog/line.txt"),
  "large scratch file": exec("for i in 1 2 3 4; do head -c 15000000 hog/big.txt > /tmp/$i; done"),
  "missing paths": exec(`cat ${"no/such/page.md ".repeat(200)}`),
  "AFI read": ["/afi/read?path=/hog/big.txt"],
  "AFI list": [`/afi/list?path=/&glob=${"*[a-z]".repeat(100)}`],
  "AFI search": search("(\\w+\\s*){12}é$"),
  "AFI search, slow to compile": search("((\\w|é){1000}){200}x|ab"),
  "AFI search, long line": search('ab "c'),
  "large request": ["/exec", { command: "ls", stdin: Array.from({ length: 600_000 }, () => ({})) }],
};
