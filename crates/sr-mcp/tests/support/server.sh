# An MCP server on stdio. Words in $1 switch faults on; it keeps its files in the working folder.
has() { case " $faults " in *" $1 "*) return 0 ;; esac; return 1; }
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\r\n' "$id" "$1"; }
say() { answer "{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}"; }
tool() { printf '{"name":"%s","inputSchema":{"type":"object"},"annotations":null}' "$1"; }

faults=$1
count=0
pongs=0
echo $$ >>starts
has banner && printf 'Server 1.0 is ready\n\n{"level":"info"}\n\377\376\n'
has broken && { echo "cannot log in with $TOKEN" >&2; exit 3; }
has slow && sleep 11
has helper && { (trap '' TERM; exec sleep 60) </dev/null >/dev/null 2>&1 & echo $! >helper; }

while read -r line; do
    id=${line#*'"id":'}
    id=${id%%[,\}]*}
    case $line in
    *'"server/discover"'*)
        has fragile && exit 1
        has modern && { answer '{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private"}'; continue; }
        printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"unknown"}}\n' "$id" ;;
    *'"initialize"'*)
        has modern && { printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32022,"message":"no"}}\n' "$id"; continue; }
        answer '{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"tools/list"'*)
        answer "{\"tools\":[$(tool count),$(tool chatter),$(tool crash),$(tool env),$(tool flood),$(tool hang),$(tool freeze),$(tool gossip),$(tool pings),$(tool raw)]}" ;;
    *'"name":"count"'*) count=$((count + 1)); say $count; echo $pongs >pongs ;;
    *'"name":"chatter"'*) head -c 1000000 /dev/zero >&2; say done ;;
    *'"name":"crash"'*) echo crash >>calls; echo "going down" >&2; exit 9 ;;
    *'"name":"env"'*) say "$(env | grep -v '^_=' | tr -d '"\\' | tr '\n' ' ')" ;;
    *'"name":"flood"'*) tr '\0' x </dev/zero ;;
    *'"name":"freeze"'*) sleep 600 ;;
    *'"name":"gossip"'*) echo "about another caller" >&2; say done ;;
    *'"name":"pings"'*) yes '{"jsonrpc":"2.0","id":"p","method":"ping"}' | head -n 20000; say done ;;
    *'"name":"raw"'*) answer "$(cat raw)" ;;
    *'"id":"p"'*) pongs=$((pongs + 1)) ;;
    *'"notifications/cancelled"'*) echo cancelled >>calls ;;
    esac
done
